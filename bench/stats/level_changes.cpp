#include "stats/level_changes.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "stats/joint_change_points.h"

namespace clgauge::stats {
namespace {

// The change points of one curve, with each flight of gradual ones joined.
class Timeline {
 public:
  explicit Timeline(const std::vector<ChangePoint>& found) {
    for (const ChangePoint& point : found) {
      ChangePoint* last = points_.empty() ? nullptr : &points_.back();
      if (last != nullptr && last->is_gradual && point.is_gradual && last->size * point.size > 0) {
        *last = {point.run, last->earliest, point.latest, last->size + point.size, true};
      } else {
        points_.push_back(point);
      }
    }
    for (const ChangePoint& point : points_) cuts_.insert(cuts_.end(), {Start(point), End(point)});
    std::ranges::sort(cuts_);
  }

  const std::vector<ChangePoint>& points() const { return points_; }
  const std::vector<std::size_t>& cuts() const { return cuts_; }

  // The first change that is under way after the run `after` and by the run `by`. Null if there is none.
  const ChangePoint* Between(std::size_t after, std::size_t by) const {
    const auto next = std::ranges::upper_bound(points_, after, {}, End);
    return next != points_.end() && Start(*next) <= by ? &*next : nullptr;
  }

  // The gradual change within which the segment lies. Null if there is none.
  const ChangePoint* Around(const Segment& segment) const {
    return Between(segment.last_run, segment.first_run);
  }

 private:
  static std::size_t Start(const ChangePoint& point) { return point.is_gradual ? point.earliest : point.run; }
  static std::size_t End(const ChangePoint& point) { return point.is_gradual ? point.latest : point.run; }

  std::vector<ChangePoint> points_;
  std::vector<std::size_t> cuts_;
};

// Whether the median row stays away from the level that it left at the first of these points.
bool MedianPersists(std::span<const ChangePoint> points, double least_size) {
  const double size = points.front().size;
  double remainder = 0;
  return std::ranges::all_of(points, [&](const ChangePoint& point) {
    remainder += size > 0 ? point.size : -point.size;
    return remainder >= std::max(least_size, std::abs(size) / 2);
  });
}

class RowJudge {
 public:
  RowJudge(const Curve& curve, const Timeline& own, const Timeline& common,
           const std::vector<bool>& median_persists, double least_size)
      : own_(own),
        common_(common),
        median_persists_(median_persists),
        least_size_(least_size),
        run_count_(curve.runs.size()),
        noise_(RunToRunNoise(curve.values)),
        segments_(SegmentsOf(curve, own.cuts(), common.cuts())) {
    // A slope has no level. One that all rows share still needs levels around a row's own change on it.
    std::erase_if(segments_, [&](const Segment& segment) {
      const ChangePoint* slope = common.Around(segment);
      return own.Around(segment) != nullptr ||
             (slope != nullptr && own.Between(slope->earliest, slope->latest) == nullptr);
    });
  }

  RowLevels Levels() const {
    RowLevels levels;
    for (std::size_t i = 1; i < segments_.size(); ++i) {
      std::optional<LevelChange> change = ChangeBetween(segments_[i - 1], segments_[i]);
      if (!change) continue;
      change->persists = Persists(*change, segments_[i - 1], std::span(segments_).subspan(i));
      levels.changes.push_back(*change);
      levels.now = segments_.back().level;
    }
    return levels;
  }

 private:
  double NoiseBetween(const Segment& one, const Segment& other) const {
    return noise_ * SignificantDistance(one.count, other.count, run_count_);
  }

  std::optional<LevelChange> ChangeBetween(const Segment& before, const Segment& after) const {
    const double size = after.level - before.level;
    if (std::abs(size) < least_size_) return std::nullopt;
    const bool is_beyond_noise = std::abs(size) > NoiseBetween(before, after);
    const ChangePoint* own = own_.Between(before.last_run, after.first_run);
    const ChangePoint* common = common_.Between(before.last_run, after.first_run);
    const auto change = [&](const ChangePoint& point, std::optional<std::size_t> part_of = std::nullopt) {
      return LevelChange{point, part_of, before.level, after.level};
    };
    if (common == nullptr) {
      return own != nullptr && ShowsBetween(*own, before, after) ? std::optional(change(*own)) : std::nullopt;
    }

    // Rows take part in a common change to different degrees. One that goes twice as far, or the other way,
    // is news of its own.
    const double share = size / common->size;
    if (own != nullptr && (share > 2 || (share < 0 && is_beyond_noise))) return change(*own);
    const bool follows = share > 0 && is_beyond_noise;
    if (!ShowsBetween(*common, before, after) && !follows) return std::nullopt;
    return change(*common, static_cast<std::size_t>(common - common_.points().data()));
  }

  // A later level is back if noise explains what remains, and that is less than half. Where most rows have
  // come back, noise alone is reason enough: among many rows, some would be left by chance.
  bool Persists(const LevelChange& change, const Segment& before, std::span<const Segment> later) const {
    const double size = change.after - change.before;
    const double doubt = change.common && !median_persists_[*change.common] ? HUGE_VAL : std::abs(size) / 2;
    return std::ranges::all_of(later, [&](const Segment& segment) {
      const double remainder = size > 0 ? segment.level - before.level : before.level - segment.level;
      return remainder >= std::max(least_size_, std::min(doubt, NoiseBetween(before, segment)));
    });
  }

  const Timeline& own_;
  const Timeline& common_;
  const std::vector<bool>& median_persists_;
  double least_size_;
  std::size_t run_count_;
  double noise_;
  std::vector<Segment> segments_;
};

}  // namespace

LevelChanges FindLevelChanges(const std::vector<Curve>& curves, std::size_t run_count, double least_size) {
  const JointChangePoints found = FindJointChangePoints(curves, run_count, least_size);
  const Timeline common(found.common);
  std::vector<bool> median_persists;
  for (std::span rest(common.points()); !rest.empty(); rest = rest.subspan(1)) {
    median_persists.push_back(MedianPersists(rest, least_size));
  }
  LevelChanges changes{.common = common.points()};
  for (std::size_t row = 0; row < curves.size(); ++row) {
    const Timeline own(found.rows[row]);
    changes.rows.push_back(RowJudge(curves[row], own, common, median_persists, least_size).Levels());
  }
  return changes;
}

}  // namespace clgauge::stats
