#pragma once

#include <string>
#include <vector>

#include "output/sections.h"

namespace clgauge::output {

// Of the findings of `diagnose`, and then of `profile`.
std::vector<std::string> FindingIds();

// What a finding means, and its cure. Nothing for an unknown id.
std::vector<Section> ExplainFinding(const std::string& id);

}  // namespace clgauge::output
