#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "tracking/checkout.h"
#include "tracking/comparison.h"
#include "tracking/git.h"
#include "tracking/turns.h"

namespace clgauge::tracking {

enum class Probe { kGood, kBad, kUnusable };

// Two places with only unusable ones between them.
struct Boundary {
  std::size_t last_good = 0;
  std::size_t first_bad = 0;
};

// Searches the places from 0, which is good, to `last`, which is bad. Probes none twice, and neither end.
Boundary FindBoundary(std::size_t last, const std::function<Probe(std::size_t)>& probe);

struct Bisection {
  enum class Outcome {
    kNoRegression,  // no row of BAD is slower than GOOD's
    kFound,         // in `suspects`, alone
    kUnusable,      // it is one of `suspects`, of which only the last could be measured
    kUnconfirmed,   // the search ended at the last of `suspects`, which is not slower than what precedes it
  };

  Outcome outcome = Outcome::kNoRegression;
  Comparison ends;  // of GOOD and BAD
  std::string row;  // the most surely slower one, which the search followed
  std::vector<Commit> suspects;
  Comparison step;  // of the rows that are slower in `ends`, across the suspects
};

// `line` runs from GOOD to BAD. Each comparison has the plan's budget to itself. Throws UsageError if either
// end cannot be built, or GOOD cannot be run.
Bisection Bisect(const std::vector<Commit>& line, Builder& builder, const TurnPlan& plan);

}  // namespace clgauge::tracking
