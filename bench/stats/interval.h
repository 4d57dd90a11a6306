#pragma once

#include <cmath>

namespace clgauge::stats {

// How a time changed, with a confidence interval that is symmetric in logarithms.
struct Estimate {
  double old_seconds = 0;
  double new_seconds = 0;
  double margin = 0;  // half the width of the interval, in logarithms

  double LogRatio() const { return std::log(new_seconds) - std::log(old_seconds); }
  double Ratio() const { return new_seconds / old_seconds; }
  double Low() const { return std::exp(LogRatio() - margin); }
  double High() const { return std::exp(LogRatio() + margin); }
};

// The value that Student's t exceeds with the chance `tail`.
double StudentLimit(double degrees_of_freedom, double tail);

}  // namespace clgauge::stats
