#include "tracking/shifts.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "stats/sample.h"

namespace clgauge::tracking {
namespace {

using Values = std::vector<double>;
using Cuts = std::vector<std::size_t>;  // where each segment starts, and then where the last one ends

// The density of Student's t with three degrees of freedom, up to a factor. Under its heavy tails a spike
// is no great surprise.
double Likelihood(double deviations) {
  const double base = 1 + deviations * deviations / 3;
  return 1 / (base * base);
}

// Among many short curves some look quiet by chance, so the other curves count as a few more runs.
double LikelyNoise(const Values& values, double typical_noise) {
  constexpr double kRunsOfTypicalNoise = 4;
  const double own = RunToRunNoise(values);
  const double share = kRunsOfTypicalNoise / (kRunsOfTypicalNoise + static_cast<double>(values.size()));
  return std::max(own, std::sqrt(std::lerp(own * own, typical_noise * typical_noise, share)));
}

// The likeliest segments, by Viterbi's algorithm over a grid of levels. Each cut costs `cut_odds`.
Cuts LikeliestCuts(const Values& values, double noise, double cut_odds) {
  struct Path {
    double level;
    double likelihood = 1;  // relative to the best path's
    std::size_t start = 0;  // of its last segment
  };
  Values sorted = values;
  std::ranges::sort(sorted);
  std::vector<Path> paths;
  for (const double value : sorted) {
    if (paths.empty() || value > paths.back().level + noise / 4) paths.push_back({value});
  }
  Cuts best_start;
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (Path& path : paths) {
      if (path.likelihood < cut_odds) path = {path.level, cut_odds, i};
      path.likelihood *= Likelihood((values[i] - path.level) / noise);
    }
    const Path best = std::ranges::max(paths, {}, &Path::likelihood);
    for (Path& path : paths) path.likelihood /= best.likelihood;
    best_start.push_back(best.start);
  }
  Cuts cuts{values.size()};
  while (cuts.back() > 0) cuts.push_back(best_start[cuts.back() - 1]);
  std::ranges::reverse(cuts);
  return cuts;
}

struct Fit {
  Values levels;  // of each segment
  double noise = 0;
  double memory = 1;  // how many runs in a row say no more than one independent run would
};

Fit FitLevels(const Values& values, const Cuts& cuts, double least_noise) {
  Fit fit;
  Values residuals;
  for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
    const auto segment = std::span(values).subspan(cuts[i], cuts[i + 1] - cuts[i]);
    fit.levels.push_back(Level(segment));
    for (const double value : segment) residuals.push_back(value - fit.levels.back());
  }
  fit.noise = std::max(least_noise, NoiseScale(residuals));
  for (double& residual : residuals) residual = std::clamp(residual, -2 * fit.noise, 2 * fit.noise);
  const double squares = std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 0.0);
  const double lagged = std::inner_product(residuals.begin() + 1, residuals.end(), residuals.begin(), 0.0);
  const double correlation = squares > 0 ? std::clamp(lagged / squares, 0.0, 0.8) : 0;
  fit.memory = (1 + correlation) / (1 - correlation);
  return fit;
}

// As with Student's t, few runs tell the noise poorly: 13 for 8 runs, 6 for 20, 4.2 for 80.
double StandardErrorsNeeded(std::size_t runs) { return 3.75 * (1 + 10 / static_cast<double>(runs - 4)); }

// At least 1 for a cut that is to stay. Below 0 for the edge of a spike.
double Strength(const Fit& fit, const Cuts& cuts, std::size_t cut, double least_size) {
  constexpr double kMostRunsThatCount = 11;  // a machine drifts, so averaging more runs gains little
  const auto before = static_cast<double>(cuts[cut] - cuts[cut - 1]);
  const auto after = static_cast<double>(cuts[cut + 1] - cuts[cut]);
  const double size = std::abs(fit.levels[cut] - fit.levels[cut - 1]);
  if (std::min(before, after) < kLastingRuns) return -1 / (1 + size);
  const double error = fit.noise * std::sqrt(fit.memory * (1 / before + 1 / after + 1 / kMostRunsThatCount));
  return size / std::max(least_size, StandardErrorsNeeded(cuts.back()) * error);
}

// Places a cut anew between its neighbours, since dropping other cuts may have left it off its best place.
Shift Locate(const Values& values, const Fit& fit, const Cuts& cuts, std::size_t cut) {
  const double plausible = std::log(1.0 / 50);
  Values evidence{0};  // the log-likelihood of each place
  const std::size_t first = cuts[cut - 1] + kLastingRuns;
  for (std::size_t i = first; i + kLastingRuns < cuts[cut + 1]; ++i) {
    evidence.push_back(evidence.back() + std::log(Likelihood((values[i] - fit.levels[cut - 1]) / fit.noise) /
                                                  Likelihood((values[i] - fit.levels[cut]) / fit.noise)));
  }
  const auto best = std::ranges::max_element(evidence);
  const auto is_plausible = [&](double other) { return other > *best + plausible; };
  const auto index = [&](auto place) { return first + static_cast<std::size_t>(place - evidence.begin()); };
  return {.run = index(best),
          .earliest = index(std::ranges::find_if(evidence, is_plausible)),
          .latest = index(std::find_if(evidence.rbegin(), evidence.rend(), is_plausible).base() - 1),
          .size = fit.levels[cut] - fit.levels[cut - 1]};
}

std::vector<Shift> ShiftsWithoutGaps(const Values& values, const ShiftRules& rules) {
  if (values.size() < 2 * kLastingRuns) return {};
  const double noise = LikelyNoise(values, rules.typical_noise);
  Cuts cuts = LikeliestCuts(values, noise, std::pow(rules.points_searched, -2));
  Fit fit;
  while (cuts.size() > 2) {
    fit = FitLevels(values, cuts, noise);
    const auto strength = [&](const std::size_t& cut) {
      return Strength(fit, cuts, static_cast<std::size_t>(&cut - cuts.data()), rules.least_size);
    };
    const auto weakest = std::ranges::min_element(cuts.begin() + 1, cuts.end() - 1, {}, strength);
    if (strength(*weakest) >= 1) break;
    cuts.erase(weakest);
  }
  std::vector<Shift> shifts;
  for (std::size_t cut = 1; cut + 1 < cuts.size(); ++cut) {
    cuts[cut] = shifts.emplace_back(Locate(values, fit, cuts, cut)).run;
  }
  return shifts;
}

}  // namespace

std::vector<Shift> FindShifts(const Curve& curve, const ShiftRules& rules) {
  Values values;
  std::vector<std::size_t> runs;
  for (std::size_t run = 0; run < curve.size(); ++run) {
    if (std::isnan(curve[run])) continue;
    values.push_back(curve[run]);
    runs.push_back(run);
  }
  std::vector<Shift> shifts = ShiftsWithoutGaps(values, rules);
  for (Shift& shift : shifts) {
    shift = {runs[shift.run], runs[shift.earliest - 1] + 1, runs[shift.latest], shift.size};
  }
  return shifts;
}

Curve Flatten(Curve curve, std::span<const Shift> shifts) {
  for (const Shift& shift : shifts) {
    for (double& value : std::span(curve).subspan(shift.run)) value -= shift.size;
  }
  const double level = Level(curve);
  for (double& value : curve) value -= level;
  return curve;
}

double Level(std::span<const double> values) {
  Values middle(values.begin(), values.end());
  std::erase_if(middle, [](double value) { return std::isnan(value); });
  if (middle.empty()) return std::numeric_limits<double>::quiet_NaN();
  const auto quarter = static_cast<std::ptrdiff_t>((middle.size() + 1) / 4);
  std::ranges::nth_element(middle, middle.begin() + quarter);
  std::nth_element(middle.begin() + quarter, middle.end() - quarter, middle.end());
  return Mean({middle.begin() + quarter, middle.end() - quarter});
}

double RunToRunNoise(Curve curve) {
  std::erase_if(curve, [](double value) { return std::isnan(value); });
  Values differences;
  for (std::size_t i = 1; i < curve.size(); ++i) differences.push_back(curve[i] - curve[i - 1]);
  return NoiseScale(std::move(differences)) / std::sqrt(2);
}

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

}  // namespace clgauge::tracking
