#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "tracking/compare/comparison.h"
#include "tracking/git/repository.h"
#include "tracking/settings/settings.h"

namespace clgauge::tracking {

enum class Mark { kGood, kBad, kUnusable };

// Two places with only unusable ones between them.
struct Boundary {
  std::size_t last_good = 0;
  std::size_t first_bad = 0;
};

// Searches the places from 0, which is good, to `last`, which is bad. Tests none twice, and neither end.
Boundary FindBoundary(std::size_t last, const std::function<Mark(std::size_t)>& test);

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
  Commit last_good;
  std::vector<Commit> suspects;  // the commits after it, up to the first bad one
  Comparison across;             // of the rows that are slower in `ends`, across the suspects

  bool IsLocated() const { return outcome == Outcome::kFound || outcome == Outcome::kUnusable; }
};

// Each comparison has the project's budget to itself. Throws UsageError if GOOD is no ancestor of BAD, if
// either cannot be built, or if GOOD cannot be run.
Bisection Bisect(const std::string& good, const std::string& bad, const Project& project);

}  // namespace clgauge::tracking
