#include "tracking/history/history.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "results/keys.h"
#include "stats/level_changes.h"
#include "stats/sample.h"
#include "tracking/history/repeats.h"

namespace clgauge::tracking {
namespace {

// A row that is missing from fewer of the latest runs may just have been filtered out.
constexpr std::size_t kRunsUntilRemoved = 10;

Place PlaceOf(const stats::ChangePoint& point) {
  return {point.run, point.earliest - 1, point.latest, point.is_gradual};
}

std::size_t LastSeen(const Track& track) {
  return track.failure ? track.failure->last_run : track.seconds.runs.back();
}

// Programs that share a store take turns, so a row is missing only once it has been away for longer than
// ever.
bool IsMissing(const Track& track, std::size_t run_count) {
  const std::vector<std::size_t>& runs = track.seconds.runs;
  std::size_t longest_gap = 1;
  for (std::size_t i = 1; i < runs.size(); ++i) longest_gap = std::max(longest_gap, runs[i] - runs[i - 1]);
  return run_count - LastSeen(track) > std::min(longest_gap, kRunsUntilRemoved + 1);
}

std::optional<Suspect> AsSuspect(std::size_t index, std::span<const double> values, double threshold) {
  constexpr std::size_t kRecentRuns = 20;
  // One run alone has to stand out further, since spikes are common.
  for (const auto& [run_count, least_excess] : {std::pair(std::size_t{2}, 1.25), {1, 2.0}}) {
    if (values.size() < run_count + stats::kLastingRuns) continue;
    const auto earlier = values.first(values.size() - run_count);
    const auto recent = earlier.last(std::min(earlier.size(), kRecentRuns));
    const double now = std::ranges::min(values.last(run_count));
    if (now > std::ranges::max(recent) * std::max(least_excess, 1 + threshold))
      return Suspect{index, run_count, now / stats::Level(recent.last(stats::kLastingRuns))};
  }
  return std::nullopt;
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
    for (const stats::ChangePoint& point : found.common) common_.push_back({point});
    for (const stats::RowLevels& row : found.rows) {
      for (const stats::LevelChange& change : row.changes) {
        if (change.common) common_[*change.common].sizes.push_back(change.after - change.before);
      }
    }
    for (Common& common : common_) common.is_of_most_rows = IsOfMostRows(common);
    for (std::size_t track = 0; track < found.rows.size(); ++track) AddTrack(track, found.rows[track]);
    for (Common& common : common_) {
      if (common.change.row_count == 0) continue;
      common.change.ratio = std::exp(Median(common.sizes));
      Add(PlaceOf(common.point), common.change);
    }
    FindMissingRows();
    Finish();
    return std::move(history_);
  }

 private:
  // A change of the median row.
  struct Common {
    stats::ChangePoint point;
    std::vector<double> sizes;  // in the rows that took part
    bool is_of_most_rows = false;
    Shift change{.status = ShiftStatus::kUndone};
  };

  bool IsRemoved(const Track& track) const {
    return LastSeen(track) + kRunsUntilRemoved < history_.series.runs.size();
  }
  bool IsIgnored(const Track& track) const {
    return rules_.Ignores(track.name) || rules_.Ignores(track.benchmark);
  }

  // The median row also moves where half of the rows do and the others stay. A change of the machine shows a
  // little even in the rows that it does not take past the threshold.
  bool IsOfMostRows(const Common& common) const {
    constexpr std::size_t kRunsAround = 5;
    constexpr double kLeastShare = 0.2;
    if (common.sizes.empty()) return false;
    const stats::ChangePoint& point = common.point;
    const std::size_t start = point.is_gradual ? point.earliest : point.run;
    const std::size_t end = point.is_gradual ? point.latest : point.run;
    const double size = Median(common.sizes);
    std::size_t present = 0;
    std::size_t moved = 0;
    for (const Track& track : history_.series.tracks) {
      const auto before = track.seconds.Between(start - std::min(start, kRunsAround), start);
      const auto after = track.seconds.Between(end, end + kRunsAround);
      if (before.empty() || after.empty()) continue;
      ++present;
      if (std::log(Median({after.begin(), after.end()}) / Median({before.begin(), before.end()})) / size >
          kLeastShare)
        ++moved;
    }
    return 2 * std::max(moved, common.sizes.size()) > present;
  }

  // Of a missing row. One that ran only once was a trial.
  bool IsLost(const Track& track) const {
    const std::vector<StoredRun>& runs = history_.series.runs;
    return !IsRemoved(track) && !IsIgnored(track) && LastSeen(track) > track.seconds.runs.front() &&
           !SelectOtherRows(runs[LastSeen(track)].context, runs.back().context);
  }

  void FindMissingRows() {
    const std::vector<Track>& tracks = history_.series.tracks;
    const std::size_t run_count = history_.series.runs.size();
    std::set<std::string_view> running;  // a row that changed its clock has a track that has ended
    for (const Track& track : tracks) {
      if (!IsMissing(track, run_count)) running.insert(track.name);
    }
    std::size_t lost = 0;
    for (std::size_t i = 0; i < tracks.size(); ++i) {
      if (running.contains(tracks[i].name) || LastSeen(tracks[i]) + 1 < history_.first_run) continue;
      history_.missing.push_back(i);
      if (IsLost(tracks[i])) ++lost;
    }
    std::ranges::stable_sort(history_.missing, std::greater(),
                             [&](std::size_t i) { return LastSeen(tracks[i]); });
    history_.has_lost_most_rows = !rules_.allows_removed && lost > running.size();
  }

  // The rows that changed at one run share a cause, so each narrows its range.
  void Add(const Place& place, Shift change) {
    if (place.run < history_.first_run) return;
    ChangePoint& point = points_.try_emplace({place.run, place.is_gradual}, ChangePoint{place}).first->second;
    const auto [earlier, later] = std::minmax(point.place.last_before, place.last_before);
    const auto [sooner, latest] = std::minmax(point.place.first_after, place.first_after);
    point.place = {place.run, place.is_gradual ? earlier : later, place.is_gradual ? latest : sooner,
                   place.is_gradual};
    point.changes.push_back(std::move(change));
  }

  void AddChange(std::size_t index, const stats::LevelChange& change, ShiftStatus status) {
    if (change.common && common_[*change.common].is_of_most_rows) {
      Shift& common = common_[*change.common].change;
      ++common.row_count;
      if (status != ShiftStatus::kStands) return;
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
      const ShiftStatus status = is_removed        ? ShiftStatus::kRemoved
                                 : change.persists ? ShiftStatus::kStands
                                                   : ShiftStatus::kUndone;
      AddChange(index, change, status);
      const bool counts = status == ShiftStatus::kStands && change.after > change.before &&
                          change.point.run >= history_.first_run;
      if (counts && !regression)
        regression = {index, PlaceOf(change.point), std::exp(change.before), std::exp(levels.now)};
    }
    if (track.failure && !is_removed && track.failure->first_run >= history_.first_run) {
      const std::size_t run = track.failure->first_run;
      regression = {index, {run, track.seconds.runs.back(), run}, track.seconds.values.back()};
    }
    if (track.seconds.runs.back() + 1 == history_.series.runs.size() && !IsIgnored(track)) {
      if (const auto suspect = AsSuspect(index, track.seconds.values, rules_.threshold))
        history_.suspects.push_back(*suspect);
    }
    if (!regression) return;
    regression->ignored = IsIgnored(track);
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
      std::ranges::stable_sort(point.changes, {}, [](const Shift& change) {
        return std::pair(change.track.has_value(), -change.ratio);
      });
    }
    for (Regression& regression : history_.regressions) {
      Place& since = regression.since;
      if (regression.seconds_now) since = points_.at({since.run, since.is_gradual}).place;
    }
    for (auto& [key, point] : points_) history_.change_points.push_back(std::move(point));
    std::ranges::stable_sort(history_.suspects, std::greater(), &Suspect::ratio);
    std::ranges::stable_sort(history_.regressions, {}, [](const Regression& regression) {
      return std::pair(regression.ignored, -regression.Ratio().value_or(HUGE_VAL));
    });
  }

  History history_;
  const Rules& rules_;
  std::vector<Common> common_;                                  // as in LevelChanges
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
    return history.has_lost_most_rows || history.series.latest_empty_runs > 0 ||
           !std::ranges::all_of(history.regressions, &Regression::ignored);
  });
}

bool IsOneCommitLater(const StoredRun& before, const StoredRun& after) {
  return !before.dirty && !after.dirty && !after.commit.parents.empty() &&
         after.commit.parents[0] == before.commit.hash;
}

}  // namespace clgauge::tracking
