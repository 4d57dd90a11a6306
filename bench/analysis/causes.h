#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/evidence.h"

namespace clgauge {

struct Cause {
  std::string id;                 // as "work_group_size"
  std::optional<double> speedup;  // measured, and beyond noise and 5%
  std::string text;               // what was seen, and the change to make
  std::string family;             // the built-in one that shows the cure
  bool is_in_kernel = true;       // or else in what a program does around it
};

// The largest gain first. The kernel as written must have been timed.
std::vector<Cause> FindCauses(const Evidence& evidence);

}  // namespace clgauge
