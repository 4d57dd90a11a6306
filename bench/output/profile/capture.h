#pragma once

#include <string>
#include <vector>

#include "profile/capture.h"

namespace clgauge {

// The descriptions that were written, and why the other kernels have none. `only` is as given to --only.
std::string CaptureReport(const std::vector<profile::CapturedKernel>& kernels,
                          const std::vector<std::string>& only);

}  // namespace clgauge
