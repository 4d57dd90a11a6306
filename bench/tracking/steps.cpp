#include "tracking/steps.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "stats/sample.h"
#include "tracking/shared_noise.h"

namespace clgauge::tracking {
namespace {

bool Coincide(const Shift& one, const Shift& other) {
  return one.run < other.run + kLastingRuns && other.run < one.run + kLastingRuns;
}

// Adds the curve's levels on either side of `shift`, as far as the nearest of the `others`.
Step WithLevels(const Shift& shift, const Curve& curve, std::span<const Shift> others) {
  std::size_t first = 0;
  std::size_t end = curve.size();
  for (const Shift& other : others) {
    if (Coincide(other, shift)) continue;
    other.run < shift.run ? first = std::max(first, other.run) : end = std::min(end, other.run);
  }
  const std::span all(curve);
  return {shift, Level(all.subspan(first, shift.run - first)),
          Level(all.subspan(shift.run, end - shift.run))};
}

// A shift in a derived curve can come from other rows. It counts where the times themselves show it.
bool ShowsInTimes(const Step& step) { return (step.level_after - step.level_before) / step.size >= 0.5; }

std::vector<Shift> CommonShifts(const std::vector<Curve>& curves, const Curve& median,
                                const ShiftRules& rules) {
  const std::vector<Shift> candidates = FindShifts(median, rules);
  std::vector<Shift> shifts;
  for (const Shift& shift : candidates) {
    int majority = 0;
    for (const Curve& curve : curves) {
      const Step step = WithLevels(shift, curve, candidates);
      if (!std::isnan(step.level_after - step.level_before)) majority += ShowsInTimes(step) ? 1 : -1;
    }
    if (majority > 0) shifts.push_back(shift);
  }
  return shifts;
}

std::vector<Step> OwnSteps(const Curve& curve, const std::vector<Shift>& candidates,
                           const std::vector<Shift>& common) {
  std::vector<Shift> all = candidates;
  all.insert(all.end(), common.begin(), common.end());
  std::vector<Step> steps;
  for (const Shift& shift : candidates) {
    // Rows take part in a common step to different degrees. Only one that stands far out is news.
    const bool is_part_of_common = std::ranges::any_of(common, [&](const Shift& other) {
      return Coincide(shift, other) && std::abs(shift.size) < std::abs(other.size);
    });
    const Step step = WithLevels(shift, curve, all);
    if (!is_part_of_common && ShowsInTimes(step)) steps.push_back(step);
  }
  return steps;
}

Residuals ResidualsOf(const std::vector<Curve>& curves, const Steps& steps) {
  std::vector<Curve> flat;
  for (std::size_t row = 0; row < curves.size(); ++row) {
    std::vector<Shift> shifts = steps.common;
    shifts.insert(shifts.end(), steps.rows[row].begin(), steps.rows[row].end());
    flat.push_back(Flatten(curves[row], shifts));
  }
  return Residuals(std::move(flat));
}

Curve CommonCurve(const std::vector<Curve>& curves, const Steps& steps) {
  std::vector<Shift> undo = steps.common;
  for (Shift& shift : undo) shift.size = -shift.size;
  // Rows that come and go have a true zero only while the common shifts are out.
  return Flatten(ResidualsOf(curves, steps).Median(), undo);
}

std::vector<std::vector<Step>> StepsOfEachRow(const std::vector<Curve>& curves, const Steps& known,
                                              const SharedNoise& noise, ShiftRules rules) {
  const Residuals residuals = ResidualsOf(curves, known);
  std::vector<Curve> own(curves.size());
  std::vector<double> noises(curves.size());
  for (std::size_t row = 0; row < curves.size(); ++row) {
    own[row] = noise.Subtract(Flatten(curves[row], known.common), row, residuals);
    noises[row] = RunToRunNoise(own[row]);
  }
  rules.typical_noise = Median(noises);
  std::vector<std::vector<Step>> steps(curves.size());
  for (std::size_t row = 0; row < curves.size(); ++row) {
    steps[row] = OwnSteps(curves[row], FindShifts(own[row], rules), known.common);
  }
  return steps;
}

// Rows that one commit moved should name one run, though noise gives each a slightly different favourite.
void GatherNeighbours(Steps& steps) {
  std::map<std::size_t, int> votes;
  for (const std::vector<Step>& row : steps.rows) {
    for (const Step& step : row) ++votes[step.run];
  }
  for (std::vector<Step>& row : steps.rows) {
    for (Step& step : row) {
      for (auto vote = votes.lower_bound(step.earliest); vote != votes.upper_bound(step.latest); ++vote) {
        if (vote->second > votes[step.run] + 1) step.run = vote->first;
      }
    }
  }
}

}  // namespace

Steps FindSteps(const std::vector<Curve>& curves, double threshold) {
  constexpr std::size_t kPeers = 6;
  Steps steps{.rows = std::vector<std::vector<Step>>(curves.size())};
  if (curves.empty()) return steps;
  const ShiftRules rules{.least_size = std::log1p(threshold),
                         .points_searched = static_cast<double>(curves.size() * curves[0].size())};
  const Residuals raw = ResidualsOf(curves, steps);
  const SharedNoise median_alone(raw, 0);
  const SharedNoise with_peers(raw, kPeers);

  // Each round takes out the steps of the one before. The first trusts no peers, since a row's likest peers
  // are its family, which may have stepped with it.
  for (const SharedNoise* noise : {&median_alone, &with_peers, &with_peers}) {
    steps.common = CommonShifts(curves, CommonCurve(curves, steps), rules);
    steps.rows = StepsOfEachRow(curves, steps, *noise, rules);
  }
  GatherNeighbours(steps);
  return steps;
}

}  // namespace clgauge::tracking
