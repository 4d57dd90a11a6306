#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/document.h"
#include "tracking/runs/context.h"
#include "tracking/settings/rules.h"

// Results reduced to what tracking needs. A process is one sample: its repetitions agree with each other
// far better than processes do, so they give one time between them.
namespace clgauge::tracking {

// How much of a rate counter's unit one iteration did, by each of the two clocks that a rate may use.
struct CountedWork {
  double by_real_time = 0;
  double by_cpu_time = 0;
};

struct RowTimes {
  std::string benchmark;  // the name that --benchmark_filter knows the row by
  Metric metric;
  // One for each process that timed it: the median of its repetitions. A clock that read zero gives none. For
  // a counter these are its costs.
  std::vector<double> seconds;
  std::vector<std::size_t> processes;  // which ones those are
  // The relative standard deviation within a process, of repetitions or else iterations. Zero if unknown.
  double spread = 0;
  // The logarithm of real time over CPU time, on average. Nothing where the two are not of the same work.
  std::optional<double> waiting;
  results::Outcome outcome = results::Outcome::kTimed;  // one failure anywhere makes it kFailed
  bool ran_last_time = true;                            // in the latest result that has the row
  std::string message;
  std::string clock;      // times from different clocks must not be compared; empty in other projects' files
  results::Fields setup;  // what was run: the kernel's hash, its build options, the launch's sizes
  std::optional<double> ceiling_fraction;
  std::optional<CountedWork> work;  // in a row that stands for a rate counter, whose `seconds` are per unit

  std::optional<double> Typical() const;  // the median of `seconds`
};

struct Measurements {
  results::Fields context;
  std::map<std::string, RowTimes, std::less<>> rows;
  std::size_t process_count = 0;
  VolatileKeys volatile_keys;  // of the results that were added

  // Takes in a later result, whose context and setups replace the earlier ones.
  void Add(const Measurements& later);
};

// Uses the aggregates of a row that has no repetitions, and leaves out complexity rows. Each of the rules'
// metrics gets a row too, such as "NAME [allocations]". So does each rate counter of another project's
// result, as "NAME [1/items_per_second]".
Measurements Reduce(const results::Document& document, const Rules& rules = {});

// A misspelt counter would otherwise pass for one that never gets worse.
void WarnOfAbsentMetrics(const Measurements& measurements, const Rules& rules);

// Drops the rows of rate counters that say no more than the time does, because an iteration did the same work
// in all of these results. What remains is typically a benchmark of fixed duration.
void DropRedundantRates(const std::vector<Measurements*>& results);

}  // namespace clgauge::tracking
