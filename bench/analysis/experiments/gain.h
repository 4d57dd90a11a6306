#pragma once

#include <limits>
#include <vector>

#include "model/measurement.h"

namespace clgauge::analysis {

// A smaller gain is not worth a change.
inline constexpr double kSmallestGain = 1.05;

// How much faster a change made a workload.
struct Gain {
  double before_seconds = 0;
  double after_seconds = 0;
  // The true ratio is above this with 99% confidence. From few pairs it is half of the worst; from one, 0.
  double least = 0;
  double most = std::numeric_limits<double>::infinity();  // and below this, likewise

  double Ratio() const { return before_seconds / after_seconds; }
  bool IsCertain() const { return least > kSmallestGain; }
};

// From paired runs: the i-th times of both sides come from one round.
Gain PairedGain(const std::vector<double>& before, const std::vector<double>& after);

// The time of each repetition, by the device's clock or by the wall's.
std::vector<double> TimesOf(const Measurement& measurement, double Repetition::*clock = &Repetition::seconds);

}  // namespace clgauge::analysis
