#include "stats/sample.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clgauge {

double Mean(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double Median(std::vector<double> values) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  if (values.size() % 2 == 1) return *middle;
  return std::lerp(*middle, *std::min_element(middle + 1, values.end()), 0.5);
}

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

double StandardDeviation(const std::vector<double>& values) {
  if (values.size() < 2) return 0;
  const double mean = Mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

}  // namespace clgauge
