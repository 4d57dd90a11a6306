#include "model/device.h"

#include <algorithm>

#include "support/text.h"

namespace clgauge {

bool Device::Has(std::string_view extension) const {
  return std::ranges::count(Split(extensions, ' '), extension) > 0;
}

std::string_view ToString(DeviceType type) {
  if (type == DeviceType::kCpu) return "cpu";
  return type == DeviceType::kGpu ? "gpu" : "other";
}

}  // namespace clgauge
