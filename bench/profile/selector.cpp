#include "profile/selector.h"

#include "opencl/discovery.h"

namespace clgauge::profile {

std::optional<std::string> SelectorOf(const Device& device) {
  const opencl::Inventory inventory = opencl::FindDevices();
  for (std::size_t i = 0; i < inventory.devices.size(); ++i) {
    const Device& found = inventory.devices[i].facts;
    if (found.name == device.name && found.platform == device.platform) return std::to_string(i);
  }
  return std::nullopt;
}

}  // namespace clgauge::profile
