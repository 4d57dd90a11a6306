#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/device.h"
#include "model/measurement.h"

namespace clgauge {

struct Machine {
  Device device;
  std::string cpu_model;
  std::size_t cpu_count = 0;
  double cpu_megahertz = 0;
  bool cpu_scales = false;  // its frequency
  CLGAUGE_SERIALIZABLE(device, cpu_model, cpu_count, cpu_megahertz, cpu_scales)
};

}  // namespace clgauge
