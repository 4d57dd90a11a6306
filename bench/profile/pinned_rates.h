#pragma once

#include <optional>

#include "profile/findings.h"

namespace clgauge::profile {

// Runs two rows of the family `transfer` on the device, in a child process and for a few seconds at most.
// Nothing if they fail, or after Ctrl-C.
std::optional<PinnedRates> MeasurePinnedRates(const Device& device);

}  // namespace clgauge::profile
