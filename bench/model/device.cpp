#include "model/device.h"

#include <algorithm>

#include "model/case.h"
#include "support/text.h"

namespace clgauge {

bool Device::Has(std::string_view extension) const {
  return std::ranges::count(Split(extensions, ' '), extension) > 0;
}

std::size_t Multiprocessors(const Device& device) {
  constexpr std::size_t kExecutionUnits = 8;
  const bool is_intel_gpu = !device.is_cpu() && device.Has("cl_intel_subgroups");
  return is_intel_gpu ? DivideUp(device.compute_units, kExecutionUnits) : device.compute_units;
}

std::string_view ToString(DeviceType type) {
  if (type == DeviceType::kCpu) return "cpu";
  return type == DeviceType::kGpu ? "gpu" : "other";
}

}  // namespace clgauge
