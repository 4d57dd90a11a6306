#include "stats/joint_change_points.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "stats/sample.h"
#include "stats/shared_noise.h"

namespace clgauge::stats {
namespace {

using Points = std::vector<ChangePoint>;

std::vector<std::size_t> RunsOf(const Points& points) {
  std::vector<std::size_t> runs(points.size());
  std::ranges::transform(points, runs.begin(), &ChangePoint::run);
  return runs;
}

// The sum of the changes up to each run.
class Staircase {
 public:
  explicit Staircase(const Points& points) : runs_(RunsOf(points)) {
    for (const ChangePoint& point : points) heights_.push_back(heights_.back() + point.size);
  }

  Curve AddedTo(Curve curve, double factor) const {
    for (std::size_t i = 0; i < curve.runs.size(); ++i) {
      const auto passed = std::ranges::upper_bound(runs_, curve.runs[i]) - runs_.begin();
      curve.values[i] += factor * heights_[static_cast<std::size_t>(passed)];
    }
    return curve;
  }

 private:
  std::vector<std::size_t> runs_;
  std::vector<double> heights_{0};
};

// The curves about zero, as they would be without the known changes.
Residuals ResidualsOf(const std::vector<Curve>& curves, std::size_t run_count,
                      const JointChangePoints& known) {
  const Staircase common(known.common);
  std::vector<Curve> flat;
  for (std::size_t row = 0; row < curves.size(); ++row) {
    Curve& curve = flat.emplace_back(Staircase(known.rows[row]).AddedTo(common.AddedTo(curves[row], -1), -1));
    const double level = Level(curve.values);
    for (double& value : curve.values) value -= level;
  }
  return {std::move(flat), run_count};
}

// Those of the `candidates` that most of the curves show.
Points ShownByMost(std::span<const Curve> curves, const Points& candidates) {
  const std::vector<std::size_t> cuts = RunsOf(candidates);
  std::vector<int> majorities(cuts.size());
  for (const Curve& curve : curves) {
    const std::vector<Segment> segments = cuts.empty() ? std::vector<Segment>() : SegmentsOf(curve, cuts);
    for (std::size_t i = 1; i < segments.size(); ++i) {
      const auto cut =
          static_cast<std::size_t>(std::ranges::upper_bound(cuts, segments[i - 1].last_run) - cuts.begin());
      majorities[cut] += ShowsBetween(candidates[cut], segments[i - 1], segments[i]) ? 1 : -1;
    }
  }
  Points shown;
  for (std::size_t cut = 0; cut < cuts.size(); ++cut) {
    if (majorities[cut] > 0) shown.push_back(candidates[cut]);
  }
  return shown;
}

std::vector<Points> OwnChangePoints(const std::vector<Curve>& curves, const Residuals& residuals,
                                    const Staircase& common, const SharedNoise& noise,
                                    ChangePointRules rules) {
  std::vector<Curve> own(curves.size());
  std::vector<double> noises(curves.size());
  for (std::size_t row = 0; row < curves.size(); ++row) {
    own[row] = noise.Subtract(common.AddedTo(curves[row], -1), row, residuals);
    noises[row] = RunToRunNoise(own[row].values);
  }
  rules.typical_noise = Median(noises);
  std::vector<Points> points(curves.size());
  for (std::size_t row = 0; row < curves.size(); ++row) {
    // A change that only the prediction has is another row's.
    const Curve without_prediction = common.AddedTo(curves[row], -1);
    points[row] = ShownByMost({&without_prediction, 1}, FindChangePoints(own[row], rules));
  }
  return points;
}

// Rows that one commit moved should name one run, though noise gives each a slightly different favourite.
void GatherNeighbours(std::vector<Points>& rows) {
  std::map<std::size_t, int> votes;
  for (const Points& row : rows) {
    for (const ChangePoint& point : row) ++votes[point.run];
  }
  for (Points& row : rows) {
    for (ChangePoint& point : row) {
      for (auto vote = votes.lower_bound(point.earliest); vote != votes.upper_bound(point.latest); ++vote) {
        if (vote->second > votes[point.run] + 1) point.run = vote->first;
      }
    }
    std::ranges::stable_sort(row, {}, &ChangePoint::run);
  }
}

}  // namespace

JointChangePoints FindJointChangePoints(const std::vector<Curve>& curves, std::size_t run_count,
                                        double least_size) {
  constexpr std::size_t kPeers = 6;
  JointChangePoints found{.rows = std::vector<Points>(curves.size())};
  if (curves.empty()) return found;
  ChangePointRules rules{.least_size = least_size};
  for (const Curve& curve : curves) rules.points_searched += static_cast<double>(curve.runs.size());
  const Residuals raw = ResidualsOf(curves, run_count, found);
  const SharedNoise median_alone(raw, 0);
  const SharedNoise with_peers(raw, kPeers);

  // Each round takes out the changes of the one before. The first trusts no peers, since a row's likest peers
  // are its family, which may have changed with it.
  for (const SharedNoise* noise : {&median_alone, &with_peers, &with_peers}) {
    // Rows that come and go have a true zero only while the common changes are out.
    const Curve median = Staircase(found.common).AddedTo(ResidualsOf(curves, run_count, found).Median(), 1);
    found.common = ShownByMost(curves, FindChangePoints(median, rules));
    found.rows = OwnChangePoints(curves, ResidualsOf(curves, run_count, found), Staircase(found.common),
                                 *noise, rules);
  }
  GatherNeighbours(found.rows);
  return found;
}

std::vector<Segment> SegmentsOf(const Curve& curve, const std::vector<std::size_t>& cuts,
                                const std::vector<std::size_t>& more_cuts) {
  std::vector<Segment> segments;
  for (std::size_t first = 0; first < curve.runs.size();) {
    std::size_t end_run = curve.runs.back() + 1;
    for (const std::vector<std::size_t>* list : {&cuts, &more_cuts}) {
      const auto next = std::ranges::upper_bound(*list, curve.runs[first]);
      if (next != list->end()) end_run = std::min(end_run, *next);
    }
    const std::span<const double> values = curve.Between(curve.runs[first], end_run);
    if (values.size() >= kLastingRuns) {
      segments.push_back(
          {curve.runs[first], curve.runs[first + values.size() - 1], values.size(), Level(values)});
    }
    first += values.size();
  }
  return segments;
}

}  // namespace clgauge::stats
