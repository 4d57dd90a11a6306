#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "tracking/measurements.h"

// How much a row's time changed, and how far that can be trusted. docs/comparing.md gives the method, and
// the error rates by which its constants were chosen.
namespace clgauge::tracking {

// The share of comparisons of unchanged code in which some row's interval may lie above 1.
inline constexpr double kFalseAlarmRate = 0.05;

struct Estimate {
  double old_seconds = 0;
  double new_seconds = 0;
  double margin = 0;  // half the width of the interval, in logarithms

  double LogRatio() const { return std::log(new_seconds) - std::log(old_seconds); }
  double Ratio() const { return new_seconds / old_seconds; }
  double Low() const { return std::exp(LogRatio() - margin); }
  double High() const { return std::exp(LogRatio() + margin); }
};

// A row with at least one time on each side.
struct BothSides {
  const RowTimes* before = nullptr;
  const RowTimes* after = nullptr;
};

// For sides that were measured one after the other. Takes all rows at once, since they tell of each
// other's noise, and since the intervals hold together.
std::vector<Estimate> EstimateApart(const std::vector<BothSides>& rows);

inline constexpr std::size_t kFewestPairs = 5;

// For sides that were measured in turns, with at least kFewestPairs times each, of which the i-th are a
// pair. The true ratio lies below the interval with the chance `error_rate`, and above it likewise.
Estimate EstimatePaired(BothSides row, double error_rate);

}  // namespace clgauge::tracking
