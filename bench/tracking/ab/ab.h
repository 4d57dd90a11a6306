#pragma once

#include <string>

#include "tracking/compare/comparison.h"
#include "tracking/settings/settings.h"

namespace clgauge::tracking {

// Builds two sides and compares them in paired runs. A side is "." for the working tree, a revision, or else
// an executable. Throws UsageError, before anything is built, for one that is none of these.
Comparison CompareLive(const std::string& old_side, const std::string& new_side, const Project& project);

}  // namespace clgauge::tracking
