#include "stats/change_points.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace clgauge::stats {
namespace {

using Values = std::vector<double>;
using Span = std::span<const double>;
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
  constexpr double kMostLevels = 1000;
  struct Path {
    double level;
    double likelihood = 1;  // relative to the best path's
    std::size_t start = 0;  // of its last segment
  };
  Values sorted = values;
  std::ranges::sort(sorted);
  const double spacing = std::max(noise / 4, (sorted.back() - sorted.front()) / kMostLevels);
  std::vector<Path> paths;
  for (const double value : sorted) {
    if (paths.empty() || value > paths.back().level + spacing) paths.push_back({value});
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

// Of the line through the levels of the two halves.
double Slope(Span values) {
  const std::size_t half = values.size() / 2;
  return (Level(values.last(half)) - Level(values.first(half))) / static_cast<double>(values.size() - half);
}

// Appends the values' distances from the line that passes `level` in their middle.
void AddResiduals(Span values, double level, double slope, Values& residuals) {
  double line = level - slope * static_cast<double>(values.size() - 1) / 2;
  for (const double value : values) {
    residuals.push_back(value - line);
    line += slope;
  }
}

struct Fit {
  Values levels;  // of each segment
  double noise = 0;
  double memory = 1;  // how many runs in a row say no more than one independent run would
};

Fit FitLevels(const Values& values, const Cuts& cuts, double least_noise) {
  constexpr double kPlainRise = 4;  // in units of the noise
  Fit fit;
  Values residuals;
  for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
    const Span segment = Span(values).subspan(cuts[i], cuts[i + 1] - cuts[i]);
    fit.levels.push_back(Level(segment));
    // A steady creep must not pass for noise, or it would hide itself.
    const double slope = segment.size() < 2 * kLastingRuns ? 0 : Slope(segment);
    const bool is_sloped = std::abs(slope) * static_cast<double>(segment.size()) > kPlainRise * least_noise;
    AddResiduals(segment, fit.levels.back(), is_sloped ? slope : 0, residuals);
  }
  fit.noise = std::max(least_noise, NoiseScale(residuals));
  for (double& residual : residuals) residual = std::clamp(residual, -2 * fit.noise, 2 * fit.noise);
  const double squares = std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 0.0);
  const double lagged = std::inner_product(residuals.begin() + 1, residuals.end(), residuals.begin(), 0.0);
  const double correlation = squares > 0 ? std::clamp(lagged / squares, 0.0, 0.8) : 0;
  fit.memory = (1 + correlation) / (1 - correlation);
  return fit;
}

// At least 1 for a cut that is to stay. Below 0 for the edge of a spike.
double Strength(const Fit& fit, const Cuts& cuts, std::size_t cut, double least_size) {
  const std::size_t before = cuts[cut] - cuts[cut - 1];
  const std::size_t after = cuts[cut + 1] - cuts[cut];
  const double size = std::abs(fit.levels[cut] - fit.levels[cut - 1]);
  if (std::min(before, after) < kLastingRuns) return -1 / (1 + size);
  const double noise = fit.noise * std::sqrt(fit.memory);
  return size / std::max(least_size, noise * SignificantDistance(before, after, cuts.back()));
}

// Drops each weak cut that is weaker than its neighbours, whose strength that will change. The edges of
// spikes go first. Returns whether any was dropped.
bool DropWeakCuts(Cuts& cuts, const Fit& fit, double least_size) {
  Values strengths(cuts.size(), HUGE_VAL);
  for (std::size_t cut = 1; cut + 1 < cuts.size(); ++cut)
    strengths[cut] = Strength(fit, cuts, cut, least_size);
  const double weakest = std::ranges::min(strengths);
  const double enough = weakest < 0 ? 0 : std::min(1.0, weakest + 0.1);
  Cuts kept;
  for (std::size_t cut = 0; cut < cuts.size(); ++cut) {
    const double strength = strengths[cut];
    const bool goes = strength < enough && strength < strengths[cut - 1] && strength <= strengths[cut + 1];
    if (!goes) kept.push_back(cuts[cut]);
  }
  cuts = std::move(kept);
  return weakest < 1;
}

// Places a cut anew between its neighbours, since dropping other cuts may have left it off its best place.
ChangePoint Locate(const Values& values, const Fit& fit, const Cuts& cuts, std::size_t cut) {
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

// Whether a line fits the `reach` values on each side of a cut clearly better than two levels do.
bool IsGradual(const Values& values, std::size_t cut, std::size_t reach) {
  constexpr double kClearlyBetter = 0.85;
  const Span both = Span(values).subspan(cut - reach, 2 * reach);
  Values from_line;
  AddResiduals(both, Level(both), Slope(both), from_line);
  Values from_levels;
  for (const Span side : {both.first(reach), both.last(reach)})
    AddResiduals(side, Level(side), 0, from_levels);
  const auto total = [](const Values& residuals) {
    return std::transform_reduce(residuals.begin(), residuals.end(), 0.0, std::plus(),
                                 [](double residual) { return std::abs(residual); });
  };
  return total(from_line) < kClearlyBetter * total(from_levels);
}

}  // namespace

double SignificantDistance(std::size_t before, std::size_t after, std::size_t runs) {
  constexpr double kMostRunsThatCount = 11;  // a machine drifts, so averaging more runs gains little
  // As with Student's t, few runs tell the noise poorly: 13 for 8 runs, 6 for 20, 4.2 for 80.
  const double standard_errors = 3.75 * (1 + 10 / static_cast<double>(runs - 4));
  return standard_errors *
         std::sqrt(1 / static_cast<double>(before) + 1 / static_cast<double>(after) + 1 / kMostRunsThatCount);
}

std::vector<ChangePoint> FindChangePoints(const Curve& curve, const ChangePointRules& rules) {
  const Values& values = curve.values;
  if (values.size() < 2 * kLastingRuns) return {};
  const double noise = LikelyNoise(values, rules.typical_noise);
  Cuts cuts = LikeliestCuts(values, noise, std::pow(rules.points_searched, -2));
  Fit fit;
  do {
    if (cuts.size() == 2) return {};
    fit = FitLevels(values, cuts, noise);
  } while (DropWeakCuts(cuts, fit, rules.least_size));

  std::vector<ChangePoint> points;
  for (std::size_t cut = 1; cut + 1 < cuts.size(); ++cut) {
    ChangePoint point = Locate(values, fit, cuts, cut);
    cuts[cut] = point.run;
    const std::size_t reach = std::min(cuts[cut] - cuts[cut - 1], cuts[cut + 1] - cuts[cut]);
    if (IsGradual(values, point.run, reach)) {
      const std::size_t half = std::min(reach / 2, reach - kLastingRuns);
      point = {point.run, point.run - half, point.run + half, point.size, true};
    }
    points.push_back({curve.runs[point.run], curve.runs[point.earliest - 1] + 1, curve.runs[point.latest],
                      point.size, point.is_gradual});
  }
  return points;
}

}  // namespace clgauge::stats
