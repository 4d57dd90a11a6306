#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tracking/measurements.h"
#include "tracking/store.h"

// What happened in a series: its lasting steps, gathered by the run at which they came.
namespace clgauge::tracking {

enum class Standing {
  kStands,
  kUndone,   // later steps took it back
  kRemoved,  // the row is no longer run
};

std::string_view Describe(Standing standing);

struct Change {
  std::optional<std::size_t> track;  // nothing for a step in most rows at once
  double ratio = 1;                  // of the times; for one row, net of what most rows did
  Standing standing = Standing::kStands;
  std::optional<double> seconds_before;
  std::optional<double> seconds_after;
  Differences setup;  // what else changed in this row

  bool IsStandingRegression() const { return ratio > 1 && standing == Standing::kStands; }
};

// Indices are those of the series' runs.
struct Event {
  std::size_t run = 0;          // the first after the step, most likely
  std::size_t last_before = 0;  // the step surely came after this run,
  std::size_t first_after = 0;  // and no later than this one
  Differences context;          // what else changed between those two
  std::vector<Change> changes;  // the step in most rows first, then the largest slowdown
};

struct History {
  Series series;
  std::vector<Event> events;  // oldest first
  std::size_t first_run = 0;  // earlier events are left out

  void KeepRecent(std::size_t runs);
};

// `threshold` is the smallest step that counts: 0.05 for 5%.
History FindHistory(Series series, double threshold);

// "80 runs of 12 rows: 3 steps, 1 regression still standing."
std::string Summarise(const History& history);

// The commit, as "1a2b3c4 Tile the transpose", or else the range in which the step lies.
std::string DescribePlace(const Series& series, const Event& event);

// What else changed in the context, and the command that would narrow a range.
std::vector<std::string> Notes(const Series& series, const Event& event);

// "+21%", "-8.0%", and from twice on "3.50× slower"
std::string DescribeRatio(double ratio);

}  // namespace clgauge::tracking
