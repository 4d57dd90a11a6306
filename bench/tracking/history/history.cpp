#include "tracking/history/history.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "results/keys.h"
#include "stats/level_changes.h"
#include "tracking/history/repeats.h"

namespace clgauge::tracking {
namespace {

// A row that is missing from fewer of the latest runs may just have been filtered out.
constexpr std::size_t kRunsUntilRemoved = 10;

Place PlaceOf(const stats::ChangePoint& point) {
  return {point.run, point.earliest - 1, point.latest, point.is_gradual};
}

// Builds the history of one series from the changes in its rows' levels.
class HistoryBuilder {
 public:
  HistoryBuilder(Series series, const Rules& rules, std::size_t first_run)
      : history_{.series = std::move(series), .first_run = first_run}, rules_(rules) {}

  History Build() && {
    std::vector<stats::Curve> curves;
    for (const Track& track : history_.series.tracks) {
      for (double& value : curves.emplace_back(track.seconds).values) value = std::log(value);
    }
    const stats::LevelChanges found =
        stats::FindLevelChanges(curves, history_.series.runs.size(), std::log1p(rules_.threshold));
    for (const stats::ChangePoint& point : found.common) {
      common_.push_back({.ratio = std::exp(point.size), .status = ChangeStatus::kUndone});
    }
    for (std::size_t track = 0; track < found.rows.size(); ++track) AddTrack(track, found.rows[track]);
    for (std::size_t i = 0; i < common_.size(); ++i) {
      if (common_[i].row_count > 0) Add(PlaceOf(found.common[i]), common_[i]);
    }
    Finish();
    return std::move(history_);
  }

 private:
  bool IsRemoved(const Track& track) const {
    const std::size_t last_seen = track.failure ? track.failure->last_run : track.seconds.runs.back();
    return last_seen + kRunsUntilRemoved < history_.series.runs.size();
  }

  // The rows that changed at one run share a cause, so each narrows its range.
  void Add(const Place& place, Change change) {
    if (place.run < history_.first_run) return;
    ChangePoint& point = points_.try_emplace({place.run, place.is_gradual}, ChangePoint{place}).first->second;
    const auto [earlier, later] = std::minmax(point.place.last_before, place.last_before);
    const auto [sooner, latest] = std::minmax(point.place.first_after, place.first_after);
    point.place = {place.run, place.is_gradual ? earlier : later, place.is_gradual ? latest : sooner,
                   place.is_gradual};
    point.changes.push_back(std::move(change));
  }

  void AddChange(std::size_t index, const stats::LevelChange& change, ChangeStatus status) {
    if (change.common) {
      Change& common = common_[*change.common];
      ++common.row_count;
      if (status != ChangeStatus::kStands) return;
      ++common.standing_count;
      common.status = status;
      return;
    }
    const Track& track = history_.series.tracks[index];
    const Place place = PlaceOf(change.point);
    Add(place, {.track = index,
                .ratio = std::exp(change.after - change.before),
                .status = status,
                .seconds_before = std::exp(change.before),
                .seconds_after = std::exp(change.after),
                .setup = ChangedSetup(track.SetupIn(place.last_before), track.SetupIn(place.first_after))});
  }

  void AddTrack(std::size_t index, const stats::RowLevels& levels) {
    const Track& track = history_.series.tracks[index];
    const bool is_removed = IsRemoved(track);
    std::optional<Regression> regression;
    for (const stats::LevelChange& change : levels.changes) {
      const ChangeStatus status = is_removed        ? ChangeStatus::kRemoved
                                  : change.persists ? ChangeStatus::kStands
                                                    : ChangeStatus::kUndone;
      AddChange(index, change, status);
      const bool counts = status == ChangeStatus::kStands && change.after > change.before &&
                          change.point.run >= history_.first_run;
      if (counts && !regression)
        regression = {index, PlaceOf(change.point), std::exp(change.before), std::exp(levels.now)};
    }
    if (track.failure && !is_removed && track.failure->first_run >= history_.first_run) {
      const std::size_t run = track.failure->first_run;
      regression = {index, {run, track.seconds.runs.back(), run}, track.seconds.values.back()};
    }
    if (!regression) return;
    regression->ignored = rules_.Ignores(track.name) || rules_.Ignores(track.benchmark);
    history_.regressions.push_back(*regression);
  }

  void Finish() {
    const std::vector<StoredRun>& runs = history_.series.runs;
    VolatileKeys volatile_keys;
    for (std::size_t run = 0; run < runs.size(); ++run) {
      if (run == 0 || runs[run].position != runs[run - 1].position) volatile_keys.Add(runs[run].context);
    }
    for (auto& [key, point] : points_) {
      point.context =
          ChangedContext(runs[point.place.last_before].context, runs[point.place.first_after].context);
      volatile_keys.EraseFrom(point.context);
      for (const auto named : {results::context_key::kCommit, results::context_key::kDirty}) {
        point.context.erase(std::string(named));
      }
      std::ranges::stable_sort(point.changes, {}, [](const Change& change) {
        return std::pair(change.track.has_value(), -change.ratio);
      });
    }
    for (Regression& regression : history_.regressions) {
      Place& since = regression.since;
      if (regression.seconds_now) since = points_.at({since.run, since.is_gradual}).place;
    }
    for (auto& [key, point] : points_) history_.change_points.push_back(std::move(point));
    std::ranges::stable_sort(history_.regressions, {}, [](const Regression& regression) {
      return std::pair(regression.ignored, -regression.Ratio().value_or(HUGE_VAL));
    });
  }

  History history_;
  const Rules& rules_;
  std::vector<Change> common_;                                  // as in LevelChanges
  std::map<std::pair<std::size_t, bool>, ChangePoint> points_;  // by run, and whether gradual
};

}  // namespace

bool History::IsLongEnough() const { return series.runs.size() >= 2 * stats::kLastingRuns; }

std::vector<History> FindHistories(std::vector<Series> series, const Rules& rules,
                                   std::optional<std::size_t> recent_runs) {
  std::vector<History> histories;
  for (Series& one : series) {
    const std::size_t first_run =
        one.runs.size() - std::min(one.runs.size(), recent_runs.value_or(one.runs.size()));
    histories.push_back(HistoryBuilder(std::move(one), rules, first_run).Build());
  }
  MarkRepeats(histories);
  return histories;
}

bool HasRegression(const std::vector<History>& histories) {
  return std::ranges::any_of(histories, [](const History& history) {
    return !std::ranges::all_of(history.regressions, &Regression::ignored);
  });
}

bool IsOneCommitLater(const StoredRun& before, const StoredRun& after) {
  return !before.dirty && !after.dirty && !after.commit.parents.empty() &&
         after.commit.parents[0] == before.commit.hash;
}

}  // namespace clgauge::tracking
