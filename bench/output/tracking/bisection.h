#pragma once

#include <string>

#include "output/tracking/comparison.h"
#include "tracking/bisect/bisection.h"

namespace clgauge::output {

// `good` and `bad` are the revisions as the user named them.
std::string BisectionText(const tracking::Bisection& bisection, const std::string& good,
                          const std::string& bad, const tracking::Project& project,
                          const Presentation& presentation);

}  // namespace clgauge::output
