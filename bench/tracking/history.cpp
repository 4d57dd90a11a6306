#include "tracking/history.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "results/keys.h"
#include "support/units.h"
#include "tracking/steps.h"

namespace clgauge::tracking {
namespace {

using Events = std::map<std::size_t, Event>;

std::vector<Curve> Curves(const Series& series) {
  std::vector<Curve> curves;
  for (const Track& track : series.tracks) {
    for (double& value : curves.emplace_back(track.seconds)) value = std::log(value);
  }
  return curves;
}

// `shifts` starts with the one in question. Sizes are estimates, so a small remainder counts as none.
template <typename Shifts>
Standing StandingOfFirst(const Shifts& shifts, double threshold) {
  const double size = shifts.front().size;
  double remainder = 0;
  for (const Shift& shift : shifts) {
    remainder += size > 0 ? shift.size : -shift.size;
    if (remainder < std::max(std::log1p(threshold), std::abs(size) / 5)) return Standing::kUndone;
  }
  return Standing::kStands;
}

bool IsRemoved(const Track& track) {
  constexpr std::size_t kRunsMissed = 10;  // fewer may just have had a filter
  const auto latest = std::span(track.seconds).last(std::min(kRunsMissed, track.seconds.size()));
  return std::ranges::all_of(latest, [](double seconds) { return std::isnan(seconds); });
}

// The rows of an event share its cause, so each narrows its range.
void Add(Events& events, const Shift& shift, Change change) {
  Event& event =
      events.try_emplace(shift.run, Event{shift.run, shift.earliest - 1, shift.latest}).first->second;
  event.last_before = std::max(event.last_before, shift.earliest - 1);
  event.first_after = std::min(event.first_after, shift.latest);
  change.ratio = std::exp(shift.size);
  event.changes.push_back(std::move(change));
}

void AddTrack(Events& events, const Series& series, std::size_t index, std::span<const Step> steps,
              double threshold) {
  const Track& track = series.tracks[index];
  for (; !steps.empty(); steps = steps.subspan(1)) {
    const Step& step = steps.front();
    Add(events, step,
        {.track = index,
         .standing = IsRemoved(track) ? Standing::kRemoved : StandingOfFirst(steps, threshold),
         .seconds_before = std::exp(step.level_before),
         .seconds_after = std::exp(step.level_after),
         .setup = Changed(track.SetupIn(step.earliest - 1), track.SetupIn(step.latest))});
  }
}

std::string Count(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

bool IsOneCommitLater(const StoredRun& before, const StoredRun& after) {
  return !before.dirty && !after.dirty && !after.commit.parents.empty() &&
         after.commit.parents[0] == before.commit.hash;
}

}  // namespace

std::string_view Describe(Standing standing) {
  if (standing == Standing::kStands) return "stands";
  return standing == Standing::kUndone ? "undone" : "removed";
}

void History::KeepRecent(std::size_t runs) {
  first_run = series.runs.size() - std::min(runs, series.runs.size());
  std::erase_if(events, [this](const Event& event) { return event.run < first_run; });
}

History FindHistory(Series series, double threshold) {
  const Steps steps = FindSteps(Curves(series), threshold);
  Events events;
  for (std::span rest(steps.common); !rest.empty(); rest = rest.subspan(1)) {
    Add(events, rest.front(), {.standing = StandingOfFirst(rest, threshold)});
  }
  for (std::size_t track = 0; track < steps.rows.size(); ++track) {
    AddTrack(events, series, track, steps.rows[track], threshold);
  }
  History history{.series = std::move(series)};
  for (auto& [run, event] : events) {
    const std::vector<StoredRun>& runs = history.series.runs;
    event.context = Changed(runs[event.last_before].context, runs[event.first_after].context);
    for (const auto key : {results::context_key::kCommit, results::context_key::kDirty, kRecordingKey}) {
      event.context.erase(std::string(key));
    }
    std::ranges::stable_sort(event.changes, {}, [](const Change& change) {
      return std::pair(change.track.has_value(), -change.ratio);
    });
    history.events.push_back(std::move(event));
  }
  return history;
}

std::string Summarise(const History& history) {
  const Series& series = history.series;
  std::string extent = Count(series.runs.size(), "run") + " of " + Count(series.tracks.size(), "row");
  if (history.first_run > 0)
    extent += fmt::format("; in the last {}", series.runs.size() - history.first_run);
  if (series.runs.size() < 2 * kLastingRuns) {
    return fmt::format("{}: too few to find a step, which takes {} runs on each side.", extent, kLastingRuns);
  }
  std::size_t steps = 0;
  std::size_t regressions = 0;
  for (const Event& event : history.events) {
    steps += event.changes.size();
    regressions +=
        static_cast<std::size_t>(std::ranges::count_if(event.changes, &Change::IsStandingRegression));
  }
  if (steps == 0) return extent + ": no lasting step.";
  return fmt::format("{}: {}, {} still standing.", extent, Count(steps, "step"),
                     Count(regressions, "regression"));
}

std::string DescribePlace(const Series& series, const Event& event) {
  const StoredRun& before = series.runs[event.last_before];
  const StoredRun& after = series.runs[event.first_after];
  if (IsOneCommitLater(before, after)) return after.commit.Describe();
  if (before.Name() == after.Name()) return fmt::format("between two runs of {}", after.Name());
  std::string range = fmt::format("between {} and {}", before.Name(), after.Name());
  if (event.first_after == event.last_before + 1) return range;
  return fmt::format("{}, most likely at {}", range, series.runs[event.run].Name());
}

std::vector<std::string> Notes(const Series& series, const Event& event) {
  std::vector<std::string> notes;
  for (const auto& [key, difference] : event.context) {
    notes.push_back(fmt::format("Also changed: {}, from {} to {}", key, difference.before.value_or("none"),
                                difference.after.value_or("none")));
  }
  const StoredRun& before = series.runs[event.last_before];
  const StoredRun& after = series.runs[event.first_after];
  const auto can_be_built = [](const StoredRun& run) { return !run.dirty && !run.commit.parents.empty(); };
  if (can_be_built(before) && can_be_built(after) && before.commit != after.commit &&
      !IsOneCommitLater(before, after) && std::ranges::any_of(event.changes, &Change::IsStandingRegression)) {
    notes.push_back(fmt::format("To find the commit: clgauge bisect {} {}", before.Name(), after.Name()));
  }
  return notes;
}

std::string DescribeRatio(double ratio) {
  if (ratio >= 2) return FormatRatio(ratio) + " slower";
  if (ratio <= 0.5) return FormatRatio(1 / ratio) + " faster";
  return (ratio > 1 ? "+" : "") + FormatPercent(ratio - 1);
}

}  // namespace clgauge::tracking
