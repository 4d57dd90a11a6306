#pragma once

#include <optional>

#include "profile/findings.h"

namespace clgauge::profile {

// Runs two rows of the family `transfer` on the device. Nothing if they fail, or if the environment says
// that only this run's times will be read.
std::optional<PinnedRates> MeasurePinnedRates(const Device& device);

}  // namespace clgauge::profile
