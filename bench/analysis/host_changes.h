#pragma once

#include <string>
#include <vector>

#include "model/workload.h"

// What the user's host code must do differently to run a changed workload, in words.
namespace clgauge::analysis {

// How one kernel's launches have changed. Empty if they have not.
std::string HostChange(const Workload& before, const Workload& after, const std::string& kernel);

// The same for all kernels, and for the options that they are built with.
std::vector<std::string> HostChanges(const Workload& before, const Workload& after);

}  // namespace clgauge::analysis
