#pragma once

#include <string>

#include "analysis/experiments/experiment.h"

namespace clgauge::analysis {

// Builds all of a workload's programs with an option that gives up accuracy. Nothing if they have it already.
Experiments WithOption(const Subject& subject, const std::string& name, const std::string& option);

}  // namespace clgauge::analysis
