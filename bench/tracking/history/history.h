#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tracking/runs/context.h"
#include "tracking/settings/rules.h"
#include "tracking/store/store.h"

// What happened in a series: its lasting changes, gathered by the run at which they came, and the rows that
// are worse off now than they once were.
namespace clgauge::tracking {

enum class ShiftStatus {
  kStands,
  kUndone,   // the row has been back at its earlier level
  kRemoved,  // the row is no longer run
};

struct Shift {
  std::optional<std::size_t> track;  // nothing for a change in most rows at once
  double ratio = 1;                  // of the two times; for most rows, the median of those that took part
  ShiftStatus status = ShiftStatus::kStands;
  std::optional<double> seconds_before;
  std::optional<double> seconds_after;
  Differences setup;  // what else changed in this row

  // Of a change in most rows: how many took part, and in how many it stands.
  std::size_t row_count = 0;
  std::size_t standing_count = 0;

  // A change that several machines saw is reported for the one that places it best. There `also_on` names the
  // other series, in which it is a repeat.
  std::vector<std::string> also_on;
  bool is_repeat = false;
};

// Indices are those of the series' runs.
struct Place {
  std::size_t run = 0;          // the first after the change, most likely
  std::size_t last_before = 0;  // the change surely came after this run,
  std::size_t first_after = 0;  // and no later than this one
  bool is_gradual = false;      // it was spread over that range
};

struct ChangePoint {
  Place place;
  Differences context;         // what else changed in that range
  std::vector<Shift> changes;  // that in most rows first, then the largest slowdown
};

// A row that is slower now than it once was, or that no longer gives a time.
struct Regression {
  std::size_t track = 0;
  Place since;
  double seconds_before = 0;
  std::optional<double> seconds_now;  // nothing if it fails; see Track::failure
  bool ignored = false;

  std::optional<double> Ratio() const {
    return seconds_now ? std::optional(*seconds_now / seconds_before) : std::nullopt;
  }
};

// A row that is far above all of its recent times, in too few runs to call that lasting.
struct Suspect {
  std::size_t track = 0;
  std::size_t run_count = 0;  // the latest ones
  double ratio = 1;
};

struct History {
  Series series;
  std::vector<ChangePoint> change_points;  // oldest first
  std::vector<Regression> regressions;     // one for each such row, the worst first
  std::vector<Suspect> suspects;           // the worst first
  std::vector<std::size_t> missing;        // the tracks that are no longer run, the latest to go first
  bool has_lost_most_rows = false;         // lately, and the rules do not allow it
  std::size_t first_run = 0;               // what came earlier is left out

  bool IsLongEnough() const;  // for a change to be found
};

// One history for each series. With `recent_runs`, only the changes in the last so many runs of each count.
std::vector<History> FindHistories(std::vector<Series> series, const Rules& rules,
                                   std::optional<std::size_t> recent_runs = std::nullopt);

// Whether one stands that is not ignored, or the latest runs have lost all or most of the rows.
bool HasRegression(const std::vector<History>& histories);

// Whether the two runs are of a commit's first parent and of that commit.
bool IsOneCommitLater(const StoredRun& before, const StoredRun& after);

}  // namespace clgauge::tracking
