#pragma once

#include <string>
#include <vector>

#include "profile/capture.h"

namespace clgauge {

// For a kernel without launches, as the end of a sentence.
std::string WhyNotCaptured(const profile::CapturedKernel& kernel);

// The descriptions that were written, and why the other kernels have none. `only` is as given to --only.
std::string CaptureReport(const std::vector<profile::CapturedKernel>& kernels,
                          const std::vector<std::string>& only);

}  // namespace clgauge
