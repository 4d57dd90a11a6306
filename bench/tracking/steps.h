#pragma once

#include <vector>

#include "tracking/shifts.h"

namespace clgauge::tracking {

struct Step : Shift {
  double level_before = 0;  // as measured, whereas `size` is net of the machine's movement
  double level_after = 0;
};

// Each list is in the order of the runs.
struct Steps {
  std::vector<Shift> common;            // in most rows at once
  std::vector<std::vector<Step>> rows;  // each row's own, on top of those
};

// Finds the lasting steps of at least `threshold` (0.05 for 5%) in curves over the same runs.
Steps FindSteps(const std::vector<Curve>& curves, double threshold);

}  // namespace clgauge::tracking
