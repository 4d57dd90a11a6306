#pragma once

#include <optional>
#include <string>

#include "model/device.h"

namespace clgauge::profile {

// What --device calls a device of this model. Nothing if clgauge sees none, as when the program brought its
// own driver.
std::optional<std::string> SelectorOf(const Device& device);

}  // namespace clgauge::profile
