#pragma once

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "results/document.h"
#include "tracking/benchmark/process.h"
#include "tracking/compare/comparison.h"
#include "tracking/settings/settings.h"

// A live comparison. Fresh processes of the two sides run in pairs, each pair in random order, so that
// whatever the machine does meanwhile hits both sides alike.
namespace clgauge::tracking {

// Runs one process of a side. Throws as RunBenchmark() does.
using Contender =
    std::function<results::Document(const std::vector<std::string>& flags, double timeout_seconds)>;

Contender ContenderOf(Executable executable);

struct PairingOptions {
  // Throws UsageError for flags that cannot serve many processes.
  static PairingOptions Of(const Project& project);

  std::vector<std::string> flags;
  bool takes_benchmark_flags = true;  // a profiled program does not
  double budget_seconds = kDefaultBudgetSeconds;
  Rules rules;
  unsigned seed = std::random_device()();
};

// Measures until each row is decided or the budget is spent. If a process of NEW dies, hangs or leaves no
// result, the undecided rows have failed. Throws UsageError if one of OLD does, or if the budget is far too
// small.
Comparison CompareInPairs(const Contender& before, const Contender& after, const PairingOptions& options);

}  // namespace clgauge::tracking
