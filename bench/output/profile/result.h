#pragma once

#include <vector>

#include "profile/findings.h"
#include "results/document.h"

namespace clgauge {

// The profile as a result, which compare, history and report read. It names neither the program nor a path.
results::Document ProfileResult(const profile::Profile& profile,
                                const std::vector<profile::Bottleneck>& findings);

}  // namespace clgauge
