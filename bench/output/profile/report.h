#pragma once

#include <string>
#include <vector>

#include "profile/findings.h"

namespace clgauge {

// One screen: the wall time's parts, the kernels, and the findings. `words` ran the program.
std::string ProfileReport(const profile::Profile& profile, const std::vector<profile::Bottleneck>& findings,
                          const std::vector<std::string>& words);

// Empty if no reason is known.
std::string WhyLayerCannotLoad(const profile::Loading& loading);

// What the recording lacks, and why that may be.
std::vector<std::string> RecordingWarnings(const profile::Recording& recording);

}  // namespace clgauge
