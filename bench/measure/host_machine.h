#pragma once

#include "model/device.h"
#include "results/document.h"

namespace clgauge {

// The host as a device, as far as its type and caches go.
Device HostAsDevice();

// The date, the host's processor, the device, and this program's version. No host name and no path.
results::Fields DescribeRun(const Device& device);

}  // namespace clgauge
