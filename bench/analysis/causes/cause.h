#pragma once

#include <string_view>
#include <vector>

#include "analysis/experiment.h"

namespace clgauge::analysis {

// One reason for which a kernel can be slow. Each is defined in the file of its id.
struct Cause {
  std::string_view id;      // as "uncoalesced"
  std::string_view family;  // the built-in one that shows it
  // What would prove it in this kernel, the best guess first. None if the counts or the device rule it out.
  Experiments (*experiments)(const Subject&) = nullptr;
};

// The causes that an experiment can prove, those that tend to cost most first.
const std::vector<Cause>& Causes();

}  // namespace clgauge::analysis
