#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tracking/estimate.h"
#include "tracking/measurements.h"
#include "tracking/rules.h"

namespace clgauge::tracking {

enum class Verdict { kFailed, kSlower, kUnsure, kFaster, kSame, kRemoved, kAdded };  // the worst first

std::string_view NameOf(Verdict verdict);

// kSlower, kFaster, kSame or kUnsure.
Verdict Judge(const Estimate& estimate, double threshold);

struct RowSide {
  std::optional<double> seconds;
  std::optional<double> ceiling_fraction;
  std::size_t processes = 0;
};

struct RowComparison {
  std::string name;
  Verdict verdict = Verdict::kUnsure;
  RowSide before;
  RowSide after;
  std::optional<Estimate> estimate;  // where the two times can be compared
  std::string reason;                // why it is unsure, failed, or has no time on one side
  Differences changed;               // in the row's setup
  bool ran_before = false;
  bool ignored = false;

  bool IsRegression() const {
    return !ignored && (verdict == Verdict::kSlower || (verdict == Verdict::kFailed && ran_before));
  }
};

struct Comparison {
  std::vector<RowComparison> rows;  // the worst first
  Differences changed;              // in the contexts
  bool same_device = true;
  double threshold = 0;

  bool HasRegression() const;
  const RowComparison* Find(std::string_view name) const;  // null if there is none
};

// Rows in `paired` were measured in turns and take that estimate. The rest are estimated here.
Comparison Compare(const Measurements& before, const Measurements& after, const Rules& rules,
                   const std::map<std::string, Estimate>& paired = {});

// Throws UsageError unless some row has a time in `before` and a place in `after`.
void RequireComparable(const Measurements& before, std::string_view old_name, const Measurements& after,
                       std::string_view new_name);

}  // namespace clgauge::tracking
