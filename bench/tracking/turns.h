#pragma once

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "results/document.h"
#include "tracking/checkout.h"
#include "tracking/comparison.h"

// A live comparison. Fresh processes take turns in random order, so that whatever the machine does
// meanwhile hits both sides alike.
namespace clgauge::tracking {

// Runs one process of a side. Throws as RunBenchmark() does.
using Contender =
    std::function<results::Document(const std::vector<std::string>& flags, double timeout_seconds)>;

Contender ContenderOf(Executable executable);

struct TurnPlan {
  std::vector<std::string> flags;  // the benchmark's
  double budget_seconds = 120;
  Rules rules;
  unsigned seed = std::random_device()();
};

// Measures until each row is decided or the budget is spent. If NEW leaves no result, its rows have failed.
// Throws UsageError if OLD leaves none at first, or if the budget is far too small.
Comparison CompareInTurns(const Contender& before, const Contender& after, const TurnPlan& plan);

}  // namespace clgauge::tracking
