#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stats/interval.h"
#include "tracking/runs/measurements.h"
#include "tracking/settings/rules.h"

namespace clgauge::tracking {

// The share of comparisons of unchanged code in which some row's interval may lie above 1.
inline constexpr double kFalseAlarmRate = 0.05;

enum class Verdict { kFailed, kSlower, kUnsure, kFaster, kSame, kRemoved, kAdded };  // the worst first

// Why a row has its verdict, where the interval does not say it all.
enum class Reason {
  kNone,
  kFailedInOld,
  kSkippedInOld,
  kFailedInNew,
  kSkippedInNew,
  kClockReadZero,
  kOtherClock,
  kNearThreshold,
  kOneProcess,
  kFewProcesses,
  kNoisy,
};

struct RowSide {
  std::optional<double> seconds;  // or a counter's cost
  std::optional<double> ceiling_fraction;
  std::size_t processes = 0;
};

struct RowComparison {
  std::string name;
  std::string benchmark;  // the name that --benchmark_filter knows it by
  Metric metric;
  Verdict verdict = Verdict::kUnsure;
  RowSide before;
  RowSide after;
  std::optional<stats::Estimate> estimate;  // where the two times can be compared
  Reason reason = Reason::kNone;
  std::string message;      // the benchmark's own, if it failed or was skipped
  Differences changed;      // in the row's setup
  bool ran_before = false;  // in one of OLD's latest runs
  bool ignored = false;

  bool NeverRan() const { return verdict == Verdict::kFailed && !ran_before; }
  bool IsMissing() const { return verdict == Verdict::kRemoved && ran_before && !ignored; }
  bool IsRegression() const {
    return !ignored && (verdict == Verdict::kSlower || (verdict == Verdict::kFailed && ran_before));
  }
};

struct Comparison {
  std::vector<RowComparison> rows;  // the worst first
  Differences changed;              // in the contexts
  bool same_machine = true;
  double threshold = 0;
  bool has_lost_most_rows = false;  // as when a harness has broken, and the rules do not allow it

  bool HasRegression() const;

  // Whether an unsure row could hold a regression that matters, or a row may have been renamed.
  bool IsInconclusive() const;
  bool MayHaveRenamedRows() const;  // some are missing, and some are added

  // Whether the row counts, and is unsure in a way that leaves room for a regression.
  bool MayHideRegression(const RowComparison& row) const;

  const RowComparison* Find(std::string_view name) const;  // null if there is none
};

// Rows in `paired` were measured in paired runs and take that estimate. The rest are estimated here.
Comparison Compare(const Measurements& before, const Measurements& after, const Rules& rules,
                   const std::map<std::string, stats::Estimate>& paired = {});

// Throws UsageError unless some row has a time in `before` and a place in `after`.
void RequireComparable(const Measurements& before, std::string_view old_name, const Measurements& after,
                       std::string_view new_name);

}  // namespace clgauge::tracking
