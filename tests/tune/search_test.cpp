#include "analysis/tune/search.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>
#include <set>
#include <vector>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace clgauge::analysis {
namespace {

using Cost = std::function<std::optional<double>(const Combination&)>;  // nothing where it is not allowed

struct Outcome {
  Combination best;
  std::vector<Combination> tried;
};

Outcome Minimise(std::size_t axes, std::size_t values, const Cost& cost) {
  std::vector<Neighbourhood> neighbourhoods;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    neighbourhoods.push_back({axis, std::vector<std::size_t>(values), 4});
    std::iota(neighbourhoods.back().values.begin(), neighbourhoods.back().values.end(), 0);
  }
  Search search(axes, neighbourhoods);
  std::vector<Combination> tried;
  for (auto next = search.Propose(3); !next.empty(); next = search.Propose(3)) {
    const std::optional<double> seconds = cost(tried.emplace_back(next.front()));
    if (!seconds) {
      search.Dismiss(next.front());
      continue;
    }
    const double speedup = *cost(search.best()) / *seconds;
    search.Record(next.front(), speedup);
    if (speedup > 1) search.MoveTo(next.front());
  }
  return {search.best(), tried};
}

RC_GTEST_PROP(Search, FindsTheBestOfAMillionInFewTriesAndRepeatsNone, ()) {
  const auto wanted = *rc::gen::container<Combination>(6, rc::gen::inRange<std::size_t>(0, 10));
  const Outcome outcome = Minimise(6, 10, [&](const Combination& at) {
    double seconds = 1;
    for (std::size_t axis = 0; axis < at.size(); ++axis) {
      seconds *= 1 + std::abs(static_cast<double>(at[axis]) - static_cast<double>(wanted[axis]));
    }
    return seconds;
  });
  RC_ASSERT(outcome.best == wanted);
  RC_ASSERT(outcome.tried.size() < 100U);
  RC_ASSERT(std::set(outcome.tried.begin(), outcome.tried.end()).size() == outcome.tried.size());
}

TEST(Search, CrossesARequirementThatNoSingleChangeMeets) {
  const Outcome outcome = Minimise(2, 3, [](const Combination& at) {
    return at[0] == at[1] ? std::optional(3.0 - static_cast<double>(at[0])) : std::nullopt;
  });
  EXPECT_EQ(outcome.best, (Combination{2, 2}));
}

TEST(Search, EndsAtOnceWithNothingToVary) { EXPECT_TRUE(Search(0, {}).Propose(1).empty()); }

}  // namespace
}  // namespace clgauge::analysis
