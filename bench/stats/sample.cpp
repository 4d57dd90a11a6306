#include "stats/sample.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clgauge {

double Mean(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double Median(std::vector<double> values) { return Quantile(std::move(values), 0.5); }

std::size_t MedianIndex(const std::vector<double>& values) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  const auto middle = order.begin() + std::ssize(order) / 2;
  std::ranges::nth_element(order, middle, {}, [&](std::size_t i) { return values[i]; });
  return *middle;
}

std::vector<double> MiddleHalf(std::vector<double> values) {
  std::ranges::sort(values);
  const auto quarter = (std::ssize(values) + 1) / 4;
  return {values.begin() + quarter, values.end() - quarter};
}

double InterquartileMean(std::vector<double> values) { return Mean(MiddleHalf(std::move(values))); }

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
