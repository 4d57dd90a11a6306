#include "tracking/compare/comparison.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

#include "results/keys.h"
#include "stats/paired.h"
#include "stats/unpaired.h"
#include "support/errors.h"
#include "support/text.h"
#include "tracking/runs/machine.h"

namespace clgauge::tracking {
namespace {

using results::Outcome;

// A row, and its times on each side that has it.
struct Entry {
  RowComparison row;
  const RowTimes* before = nullptr;
  const RowTimes* after = nullptr;
};

const RowTimes* FindRow(const Measurements& side, const std::string& name) {
  const auto found = side.rows.find(name);
  return found == side.rows.end() ? nullptr : &found->second;
}

// One failure in a record of past runs leaves the other runs' times to compare with.
bool RanInOld(const RowTimes* times) {
  return times != nullptr && (times->outcome == Outcome::kTimed || !times->seconds.empty());
}

bool RanInNew(const RowTimes* times) { return times != nullptr && times->outcome == Outcome::kTimed; }

RowSide SideOf(const RowTimes& times) {
  return {times.Typical(), times.ceiling_fraction, times.seconds.size()};
}

Entry MakeEntry(const std::string& name, const RowTimes* before, const RowTimes* after, const Rules& rules) {
  const std::string& benchmark = (before != nullptr ? before : after)->benchmark;
  RowComparison row{.name = name,
                    .benchmark = benchmark,
                    .ran_before = before != nullptr && before->ran_last_time,
                    .ignored = rules.Ignores(name) || rules.Ignores(benchmark)};
  if (RanInOld(before)) row.before = SideOf(*before);
  if (RanInNew(after)) row.after = SideOf(*after);
  if (RanInOld(before) && RanInNew(after)) row.changed = ChangedSetup(before->setup, after->setup);
  return {std::move(row), before, after};
}

// The verdict, its reason and the benchmark's message for a row whose times cannot be compared. Nothing if
// they can.
std::optional<std::tuple<Verdict, Reason, std::string>> JudgeWithoutTimes(const RowTimes* before,
                                                                          const RowTimes* after,
                                                                          bool same_machine) {
  if (after == nullptr) return {{Verdict::kRemoved, Reason::kNone, ""}};
  if (after->outcome == Outcome::kFailed) return {{Verdict::kFailed, Reason::kFailedInNew, after->message}};
  if (after->outcome == Outcome::kSkipped) {
    const bool is_excused = !same_machine && RanInOld(before);
    return {{is_excused ? Verdict::kRemoved : Verdict::kFailed, Reason::kSkippedInNew, after->message}};
  }
  if (before == nullptr) return {{Verdict::kAdded, Reason::kNone, ""}};
  if (!RanInOld(before)) {
    const Reason reason = before->outcome == Outcome::kFailed ? Reason::kFailedInOld : Reason::kSkippedInOld;
    return {{Verdict::kAdded, reason, before->message}};
  }
  if (before->seconds.empty() || after->seconds.empty())
    return {{Verdict::kUnsure, Reason::kClockReadZero, ""}};
  if (before->clock != after->clock && !before->clock.empty() && !after->clock.empty()) {
    return {{Verdict::kUnsure, Reason::kOtherClock, ""}};
  }
  return std::nullopt;
}

// Old versions of Google Benchmark write whole nanoseconds, so that 2.49 and 2.51 look 50% apart.
double RoundingMargin(const RowTimes& times) {
  const auto is_whole = [](double seconds) { return std::abs(std::remainder(seconds * 1e9, 1)) < 1e-6; };
  return !times.work && std::ranges::all_of(times.seconds, is_whole)
             ? 0.5e-9 / std::ranges::min(times.seconds)
             : 0;
}

Reason WhyUnsure(const RowComparison& row, double limit) {
  if (row.estimate->margin < limit / 2) return Reason::kNearThreshold;
  const std::size_t fewest = std::min(row.before.processes, row.after.processes);
  if (fewest == 1) return Reason::kOneProcess;
  return fewest < stats::kFewestPairs ? Reason::kFewProcesses : Reason::kNoisy;
}

void Judge(Entry& entry, stats::Estimate estimate, double threshold) {
  estimate.margin += RoundingMargin(*entry.before) + RoundingMargin(*entry.after);
  RowComparison& row = entry.row;
  row.estimate = estimate;
  row.before.seconds = estimate.old_seconds;
  row.after.seconds = estimate.new_seconds;
  const double size = std::abs(estimate.LogRatio());
  const double limit = std::log1p(threshold);
  if (size > estimate.margin && size > limit) {
    row.verdict = estimate.LogRatio() > 0 ? Verdict::kSlower : Verdict::kFaster;
  } else if (size + estimate.margin <= limit) {
    row.verdict = Verdict::kSame;
  } else {
    row.reason = WhyUnsure(row, limit);
  }
}

// A GPU's own clock is far steadier than the host's, whose noise would hide a slower kernel. So those rows
// are judged apart where there are enough of both kinds.
void JudgeUnpaired(std::vector<Entry*> entries, bool is_gpu, double threshold) {
  constexpr std::ptrdiff_t kFewestRowsApart = 8;
  const auto sample = [](const RowTimes& times) {
    return stats::Sample{times.seconds, times.processes, times.spread};
  };
  const auto judge = [&](std::span<Entry* const> group, bool is_on_host) {
    if (group.empty()) return;
    std::vector<stats::UnpairedRow> rows;
    for (Entry* entry : group) {
      stats::Sample before = sample(*entry->before);
      if (before.seconds.size() > 2 * entry->after->seconds.size()) {  // a record, and not a like block
        before = stats::SinceLastChange(before, entries.size(), std::log1p(threshold));
        entry->row.before.processes = before.seconds.size();
      }
      rows.push_back({before, sample(*entry->after)});
    }
    const double share = static_cast<double>(group.size()) / static_cast<double>(entries.size());
    const std::vector<stats::Estimate> estimates =
        stats::EstimateUnpaired(rows, {kFalseAlarmRate * share, std::log1p(threshold), is_on_host});
    for (std::size_t i = 0; i < group.size(); ++i) Judge(*group[i], estimates[i], threshold);
  };
  auto host_rows = std::ranges::stable_partition(entries, [is_gpu](const Entry* entry) {
                     return is_gpu && entry->before->clock == "device";
                   }).begin();
  if (host_rows != entries.end() && host_rows - entries.begin() < kFewestRowsApart)
    host_rows = entries.begin();
  judge({entries.begin(), host_rows}, false);
  judge({host_rows, entries.end()}, true);
}

void SortWorstFirst(std::vector<RowComparison>& rows) {
  std::ranges::sort(rows, {}, [](const RowComparison& row) {
    const double ratio = row.estimate ? row.estimate->Ratio() : 0;
    return std::tuple(row.NeverRan(), row.verdict, row.verdict == Verdict::kFaster ? ratio : -ratio,
                      std::string_view(row.name));
  });
}

void RequireTimes(const Measurements& side, std::string_view name) {
  if (side.rows.empty()) throw UsageError("{} has no rows", name);
  if (std::ranges::any_of(side.rows, [](const auto& row) { return !row.second.seconds.empty(); })) return;
  const auto& [row, times] = *side.rows.begin();
  throw UsageError("{} has no row with a time; the first is {}{}", name, OneLine(row),
                   times.message.empty() ? "" : ": " + OneLine(times.message));
}

}  // namespace

bool Comparison::HasRegression() const { return std::ranges::any_of(rows, &RowComparison::IsRegression); }

bool Comparison::MayHideRegression(const RowComparison& row) const {
  return row.verdict == Verdict::kUnsure && !row.ignored &&
         (!row.estimate || row.estimate->High() > 1 + threshold);
}

const RowComparison* Comparison::Find(std::string_view name) const {
  const auto found = std::ranges::find(rows, name, &RowComparison::name);
  return found == rows.end() ? nullptr : &*found;
}

Comparison Compare(const Measurements& before, const Measurements& after, const Rules& rules,
                   const std::map<std::string, stats::Estimate>& paired) {
  Comparison comparison{.changed = ChangedContext(before.context, after.context),
                        .same_machine = Machine(before.context).Matches(Machine(after.context)),
                        .threshold = rules.threshold};
  for (const Measurements* side : {&before, &after}) side->volatile_keys.EraseFrom(comparison.changed);

  std::vector<Entry> entries;
  entries.reserve(before.rows.size());
  for (const auto& [name, times] : before.rows)
    entries.push_back(MakeEntry(name, &times, FindRow(after, name), rules));
  for (const auto& [name, times] : after.rows) {
    if (!before.rows.contains(name)) entries.push_back(MakeEntry(name, nullptr, &times, rules));
  }
  std::vector<Entry*> unpaired;
  for (Entry& entry : entries) {
    RowComparison& row = entry.row;
    if (auto judged = JudgeWithoutTimes(entry.before, entry.after, comparison.same_machine)) {
      std::tie(row.verdict, row.reason, row.message) = std::move(*judged);
    } else if (const auto estimate = paired.find(row.name); estimate != paired.end()) {
      Judge(entry, estimate->second, rules.threshold);
    } else {
      unpaired.push_back(&entry);
    }
  }
  const bool is_gpu =
      comparison.same_machine && after.context.Text(results::context_key::kDeviceType) == "gpu";
  JudgeUnpaired(std::move(unpaired), is_gpu, rules.threshold);

  for (Entry& entry : entries) comparison.rows.push_back(std::move(entry.row));
  SortWorstFirst(comparison.rows);
  return comparison;
}

void RequireComparable(const Measurements& before, std::string_view old_name, const Measurements& after,
                       std::string_view new_name) {
  RequireTimes(before, old_name);
  const auto is_shared = [&](const auto& row) {
    const RowTimes* other = FindRow(after, row.first);
    return !row.second.seconds.empty() && other != nullptr && !(RanInNew(other) && other->seconds.empty());
  };
  if (std::ranges::any_of(before.rows, is_shared)) return;
  RequireTimes(after, new_name);
  throw UsageError("{} and {} have no row in common", old_name, new_name);
}

}  // namespace clgauge::tracking
