#include "analysis/gain.h"

#include <algorithm>
#include <functional>

#include "stats/paired.h"
#include "stats/sample.h"

namespace clgauge::analysis {

Gain PairedGain(const std::vector<double>& before, const std::vector<double>& after) {
  constexpr double kFalseGainRate = 0.01;
  if (before.size() != after.size() || before.size() < stats::kFewestPairs)
    return {Median(before), Median(after)};
  const stats::Estimate estimate = stats::EstimatePaired(before, after, kFalseGainRate);
  return {estimate.old_seconds, estimate.new_seconds, 1 / estimate.High()};
}

std::vector<double> TimesOf(const Measurement& measurement, double Repetition::*clock) {
  std::vector<double> times(measurement.repetitions.size());
  std::ranges::transform(measurement.repetitions, times.begin(), std::mem_fn(clock));
  return times;
}

}  // namespace clgauge::analysis
