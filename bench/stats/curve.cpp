#include "stats/curve.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "stats/sample.h"

namespace clgauge::stats {

std::span<const double> Curve::Between(std::size_t first, std::size_t end) const {
  const auto place = [this](std::size_t run) {
    return values.begin() + (std::ranges::lower_bound(runs, run) - runs.begin());
  };
  return {place(first), place(end)};
}

std::vector<double> Curve::At(const std::vector<std::size_t>& wanted) const {
  std::vector<double> found(wanted.size());
  auto next = runs.begin();
  for (std::size_t i = 0; i < wanted.size() && next != runs.end(); ++i) {
    if (*next < wanted[i]) next = std::lower_bound(next, runs.end(), wanted[i]);
    if (next != runs.end() && *next == wanted[i]) found[i] = *(values.begin() + (next++ - runs.begin()));
  }
  return found;
}

double Level(std::span<const double> values) { return InterquartileMean({values.begin(), values.end()}); }

double NoiseScale(std::vector<double> noise) {
  constexpr double kShareKept = 0.85;
  constexpr double kNormalMean = 0.606;  // of that share of the absolute values of standard normal noise
  constexpr double kLeast = 0.002;       // a coarse clock can give the same time in most runs
  for (double& value : noise) value = std::abs(value);
  const auto end =
      noise.begin() + static_cast<std::ptrdiff_t>(kShareKept * static_cast<double>(noise.size()));
  std::ranges::nth_element(noise, end);
  noise.erase(end, noise.end());
  return noise.empty() ? kLeast : std::max(kLeast, Mean(noise) / kNormalMean);
}

double RunToRunNoise(std::span<const double> values) {
  std::vector<double> differences;
  for (std::size_t i = 1; i < values.size(); ++i) differences.push_back(values[i] - values[i - 1]);
  return NoiseScale(std::move(differences)) / std::numbers::sqrt2;
}

}  // namespace clgauge::stats
