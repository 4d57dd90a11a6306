#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "stats/interval.h"

// Intervals for two blocks of processes, of which one ran after the other. docs/comparing.md gives the model,
// and its measured error rates.
namespace clgauge::stats {

// One row on one side.
struct Sample {
  std::span<const double> seconds;         // one for each process that timed the row; not empty
  std::span<const std::size_t> processes;  // which ones those are, counted from 0 within the side
  double spread = 0;                       // the relative standard deviation within a process
  std::optional<double> waiting;           // the logarithm of real time over CPU time, where that is known
};

struct UnpairedRow {
  Sample before;
  Sample after;
};

struct UnpairedRules {
  double error_rate = 0;    // the chance that some interval lies above 1 although no row has changed
  double least_change = 0;  // in logarithms
  bool is_on_host = true;   // where the scheduler can hold up any row; a GPU's own clock does not see that
};

// The part of a row's record, in the order of time, that is at the row's present level. It is one of
// `row_count`.
Sample SinceLastChange(const Sample& record, std::size_t row_count, double least_change);

// Takes all rows at once, since they tell of each other's noise, and since their intervals hold together.
std::vector<Estimate> EstimateUnpaired(const std::vector<UnpairedRow>& rows, const UnpairedRules& rules);

}  // namespace clgauge::stats
