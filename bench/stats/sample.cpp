#include "stats/sample.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clgauge {

double Mean(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double Median(std::vector<double> values) { return Quantile(std::move(values), 0.5); }

double Quantile(std::vector<double> values, double share) {
  double whole = 0;
  const double fraction = std::modf(share * static_cast<double>(values.size() - 1), &whole);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(whole);
  std::ranges::nth_element(values, below);
  return fraction == 0 ? *below : std::lerp(*below, *std::min_element(below + 1, values.end()), fraction);
}

double StandardDeviation(const std::vector<double>& values) {
  if (values.size() < 2) return 0;
  const double mean = Mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

}  // namespace clgauge
