#include "analysis/experiments/gain.h"

#include <algorithm>
#include <functional>

#include "stats/paired.h"
#include "stats/sample.h"

namespace clgauge::analysis {

Gain PairedGain(const std::vector<double>& before, const std::vector<double>& after) {
  constexpr double kFalseGainRate = 0.01;
  constexpr double kWorstNoise = 2;  // what a busy machine can make of one run
  if (before.size() != after.size() || before.size() < 2) return {Median(before), Median(after)};
  if (before.size() < stats::kFewestPairs)
    return {Median(before), Median(after), std::ranges::min(before) / std::ranges::max(after) / kWorstNoise,
            std::ranges::max(before) / std::ranges::min(after) * kWorstNoise};
  const stats::Estimate estimate = stats::EstimatePaired(before, after, kFalseGainRate);
  return {estimate.old_seconds, estimate.new_seconds, 1 / estimate.High(), 1 / estimate.Low()};
}

std::vector<double> TimesOf(const Measurement& measurement, double Repetition::*clock) {
  std::vector<double> times(measurement.repetitions.size());
  std::ranges::transform(measurement.repetitions, times.begin(), std::mem_fn(clock));
  return times;
}

}  // namespace clgauge::analysis
