#pragma once

#include <cstddef>
#include <string>

#include "model/device.h"

namespace clgauge {

// What a run was measured on. It holds no host name and no path.
struct Machine {
  Device device;
  std::string cpu_model;
  std::size_t cpu_count = 0;
  double cpu_megahertz = 0;
  bool cpu_scales = false;  // its frequency
  CLGAUGE_SERIALIZABLE(device, cpu_model, cpu_count, cpu_megahertz, cpu_scales)
};

Machine ThisMachine(const Device& device);

// The host as a device, as far as its type and caches go.
Device HostAsDevice();

}  // namespace clgauge
