#pragma once

#include <cstddef>

#include "opencl/device.h"
#include "results/document.h"

namespace clgauge {

// What this process can still take before it wakes the out-of-memory killer, in a container too.
std::size_t AvailableHostMemory();

// The host as a device, as far as its type and caches go.
opencl::Device HostAsDevice();

// The date, the host's processor, the device, and this program's version. No host name and no path.
results::Fields DescribeRun(const opencl::Device& device);

}  // namespace clgauge
