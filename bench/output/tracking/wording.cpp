#include "output/tracking/wording.h"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "results/keys.h"
#include "stats/change_points.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge::output {

using tracking::Shift;
using tracking::StoredRun;

namespace {

std::string LastRuns(std::size_t count) {
  return count == 1 ? "last run" : fmt::format("last {} runs", count);
}

std::string WhatStands(const tracking::History& history) {
  if (!history.regressions.empty()) {
    const auto ignored = std::ranges::count_if(history.regressions, &tracking::Regression::ignored);
    return Counted(history.regressions.size(), "regression still stands", "regressions still stand") +
           (ignored > 0 ? fmt::format(" ({} ignored)", ignored) : "");
  }
  if (!history.IsLongEnough())
    return fmt::format("too few to find a change, which takes {} runs on each side", stats::kLastingRuns);
  return history.change_points.empty() ? "no lasting change" : "no regression stands";
}

}  // namespace

std::string_view NameOf(tracking::Verdict verdict) {
  constexpr std::array kNames{"failed", "slower", "unsure", "faster", "same", "removed", "added"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

std::string_view NameOf(tracking::ShiftStatus status) {
  constexpr std::array kNames{"stands", "undone", "removed"};
  return kNames.at(static_cast<std::size_t>(status));
}

std::string ReasonOf(const tracking::RowComparison& row) {
  const std::string message = row.message.empty() ? "" : ": " + row.message;
  switch (row.reason) {
    using enum tracking::Reason;
    case kFailedInOld:
      return "failed in OLD" + message;
    case kSkippedInOld:
      return "skipped in OLD" + message;
    case kFailedInNew:
      return "failed in NEW" + message;
    case kSkippedInNew:
      return "skipped in NEW" + message;
    case kClockReadZero:
      return "the clock read zero";
    case kOtherClock:
      return "the two sides were timed by different clocks";
    case kNearThreshold:
      return "the change is close to the threshold";
    case kOneProcess:
      return "a side of one process cannot tell a change of this size from noise";
    case kFewProcesses:
      return "there are too few processes for this much noise";
    case kNoisy:
      return "the noise between processes is too large";
    case kNone:
      break;
  }
  return "";
}

std::string SetupName(std::string key) {
  if (key == results::row_key::kSourceHash) return "kernel source";
  std::ranges::replace(key, '_', ' ');
  return key;
}

std::string FormatCost(const tracking::Metric& metric, double cost) {
  if (metric.IsTime()) return FormatSeconds(cost);
  const double value = metric.ValueOf(cost);
  return value < 1000 ? fmt::format("{:.4g}", value) : FormatScaled(value, "");
}

bool IsAgainstZero(double ratio) { return std::max(ratio, 1 / ratio) * tracking::Metric::kZero > 1e-2; }

std::string DescribeRatio(double ratio) {
  if (IsAgainstZero(ratio)) return ratio > 1 ? "far worse" : "far better";
  if (ratio >= 2 || ratio <= 0.5) return FormatSpeedup(1 / ratio);
  return (ratio > 1 ? "+" : "") + FormatPercent(ratio - 1);
}

std::string Summarise(const tracking::History& history) {
  const tracking::Series& series = history.series;
  std::string extent = Counted(series.runs.size(), "run") + " of " + Counted(series.tracks.size(), "row");
  if (series.side_branch_runs > 0)
    extent += fmt::format(", without {} on merged branches", series.side_branch_runs);
  if (history.first_run > 0)
    extent += fmt::format("; in the last {}", series.runs.size() - history.first_run);

  std::vector<std::string> news;
  if (series.latest_empty_runs > 0)
    news.push_back(fmt::format("no rows in the {}", LastRuns(series.latest_empty_runs)));
  if (history.has_lost_most_rows) news.emplace_back("most rows are gone");
  news.push_back(WhatStands(history));
  if (!history.suspects.empty())
    news.push_back(Counted(history.suspects.size(), "row is", "rows are") + " far slower of late");
  if (!history.missing.empty())
    news.push_back(Counted(history.missing.size(), "row is", "rows are") + " no longer run");
  return fmt::format("{}: {}.", extent, Join(news, "; "));
}

std::string DescribeSuspect(const tracking::Suspect& suspect) {
  return fmt::format("{} in the {}", DescribeRatio(suspect.ratio), LastRuns(suspect.run_count));
}

std::string Summarise(const tracking::RecordTally& tally) {
  std::string text = fmt::format("{} recorded", tally.recorded);
  if (tally.already_there > 0) text += fmt::format(", {} already in the store", tally.already_there);
  if (tally.unbuildable > 0) text += fmt::format(", {} did not build", tally.unbuildable);
  if (tally.failed > 0) text += fmt::format(", {} failed", tally.failed);
  return text;
}

std::string DescribePlace(const tracking::Series& series, const tracking::Place& place) {
  const StoredRun& before = series.runs[place.last_before];
  const StoredRun& after = series.runs[place.first_after];
  if (IsOneCommitLater(before, after)) return after.commit.Describe();
  if (before.Name() == after.Name()) return fmt::format("between two runs of {}", after.Name());
  std::string range = fmt::format("between {} and {}", before.Name(), after.Name());
  if (place.is_gradual) return "gradually " + range;
  if (place.first_after == place.last_before + 1) return range;
  return fmt::format("{}, most likely at {}", range, series.runs[place.run].Name());
}

std::vector<const Shift*> ReportedChanges(const tracking::ChangePoint& point) {
  std::vector<const Shift*> changes;
  for (const Shift& change : point.changes) {
    if (!change.is_repeat) changes.push_back(&change);
  }
  return changes;
}

std::vector<std::string> Notes(const tracking::ChangePoint& point) {
  std::vector<std::string> notes;
  for (const auto& [key, difference] : point.context) {
    notes.push_back(fmt::format("Also changed: {}, from {} to {}", key, difference.before.value_or("none"),
                                difference.after.value_or("none")));
  }
  std::set<std::string> devices;
  for (const Shift& change : point.changes) devices.insert(change.also_on.begin(), change.also_on.end());
  for (const std::string& device : devices) notes.push_back("Also seen on " + device);
  return notes;
}

std::string DescribeMostRows(const Shift& change) {
  const bool is_partly_undone = change.standing_count > 0 && change.standing_count < change.row_count;
  return fmt::format(
      "most rows ({}{})", change.row_count,
      is_partly_undone ? fmt::format(", of which {} have not come back", change.standing_count) : "");
}

}  // namespace clgauge::output
