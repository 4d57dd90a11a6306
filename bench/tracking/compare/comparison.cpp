#include "tracking/compare/comparison.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

#include "results/keys.h"
#include "stats/change_points.h"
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
  const RowTimes& either = *(before != nullptr ? before : after);
  RowComparison row{.name = name,
                    .benchmark = either.benchmark,
                    .metric = either.metric,
                    .ran_before = before != nullptr && before->ran_last_time,
                    .ignored = rules.Ignores(name) || rules.Ignores(either.benchmark)};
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
  return !times.work && times.metric.IsTime() && std::ranges::all_of(times.seconds, is_whole)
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

bool IsConstant(const stats::Sample& sample) {
  constexpr double kRounding = 1e-6;
  const auto [low, high] = std::ranges::minmax(sample.seconds);
  return high / low - 1 < kRounding && sample.spread < kRounding;
}

// A counter such as the number of allocations has no noise. Several processes show that by agreeing; with one
// a side, small whole numbers do, or most other rows by not moving at all.
bool IsExact(const stats::UnpairedRow& row, const Metric& metric, bool are_most_unmoved) {
  constexpr double kLargestPlainCount = 1000;
  const auto is_count = [&](const stats::Sample& sample) {
    const double value = metric.ValueOf(sample.seconds[0]);
    return value <= kLargestPlainCount && std::abs(value - std::round(value)) < 1e-6;
  };
  return !metric.IsTime() && IsConstant(row.before) && IsConstant(row.after) &&
         (row.before.seconds.size() + row.after.seconds.size() > 2 || are_most_unmoved ||
          (is_count(row.before) && is_count(row.after)));
}

// Rows of one metric and one kind of clock, which tell of each other's noise. They are among `row_count`.
void JudgeTogether(const std::vector<Entry*>& group, std::size_t row_count, bool is_on_host,
                   double threshold) {
  const auto sample = [](const RowTimes& times) {
    return stats::Sample{times.seconds, times.processes, times.spread, times.waiting};
  };
  const auto unmoved = std::ranges::count_if(group, [](const Entry* entry) {
    return entry->before->seconds.back() == entry->after->seconds.back();
  });
  std::vector<Entry*> noisy;
  std::vector<stats::UnpairedRow> rows;
  for (Entry* entry : group) {
    stats::UnpairedRow row{sample(*entry->before), sample(*entry->after)};
    if (row.before.seconds.size() > 2 * row.after.seconds.size()) {  // a record, and not a like block
      row.before = stats::SinceLastChange(row.before, row_count, std::log1p(threshold));
      entry->row.before.processes = row.before.seconds.size();
    }
    if (IsExact(row, entry->row.metric, 2 * unmoved > std::ssize(group))) {
      Judge(*entry, {row.before.seconds[0], row.after.seconds[0]}, threshold);
    } else {
      noisy.push_back(entry);
      rows.push_back(row);
    }
  }
  const double share = static_cast<double>(group.size()) / static_cast<double>(row_count);
  const std::vector<stats::Estimate> estimates =
      stats::EstimateUnpaired(rows, {kFalseAlarmRate * share, std::log1p(threshold), is_on_host});
  for (std::size_t i = 0; i < noisy.size(); ++i) Judge(*noisy[i], estimates[i], threshold);
}

// A GPU's own clock is far steadier than the host's, whose noise would hide a slower kernel. So those rows
// are judged apart where there are enough of both kinds.
void JudgeUnpaired(const std::vector<Entry*>& entries, bool is_gpu, double threshold) {
  constexpr std::size_t kFewestRowsApart = 8;
  std::vector<Entry*> on_device;
  std::map<std::string, std::vector<Entry*>> on_host;  // by metric
  for (Entry* entry : entries)
    (is_gpu && entry->before->clock == "device" ? on_device : on_host[entry->row.metric.key])
        .push_back(entry);
  if (on_device.size() < kFewestRowsApart && on_host.contains("")) {
    on_host[""].insert(on_host[""].end(), on_device.begin(), on_device.end());
  } else if (!on_device.empty()) {
    JudgeTogether(on_device, entries.size(), false, threshold);
  }
  for (const auto& [metric, group] : on_host) JudgeTogether(group, entries.size(), true, threshold);
}

// A record also holds the rows that went long ago.
bool RanLately(const RowTimes& times, const Measurements& side) {
  return !times.processes.empty() && times.processes.back() + stats::kLastingRuns >= side.process_count;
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

bool Comparison::HasRegression() const {
  return has_lost_most_rows || std::ranges::any_of(rows, &RowComparison::IsRegression);
}

// The doubts about a change that gains much are outweighed if, at their worst, they are a trifle beside the
// gain. That holds for the parts of one profiled run, and elsewhere for rows that do not even look slower.
bool Comparison::IsInconclusive() const {
  const bool is_one_run =
      std::ranges::any_of(rows, [](const RowComparison& row) { return row.name.starts_with("run/total"); });
  double sure_gain = 0;
  double worst_loss = 0;
  for (const RowComparison& row : rows) {
    const bool has_seconds = row.estimate && row.metric.key.empty();
    if (has_seconds && row.verdict == Verdict::kFaster && !row.ignored)
      sure_gain = std::max(sure_gain, row.estimate->old_seconds * (1 - row.estimate->High()));
    if (!MayHideRegression(row)) continue;
    if (!has_seconds || (!is_one_run && row.estimate->Ratio() > 1 + threshold)) return true;
    worst_loss += row.estimate->old_seconds * (row.estimate->High() - 1);
  }
  return worst_loss > threshold * sure_gain || MayHaveRenamedRows();
}

bool Comparison::MayHaveRenamedRows() const {
  return std::ranges::any_of(rows, &RowComparison::IsMissing) &&
         std::ranges::count(rows, Verdict::kAdded, &RowComparison::verdict) > 0;
}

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
      if (row.verdict == Verdict::kRemoved) row.ran_before = RanLately(*entry.before, before);
    } else if (const auto estimate = paired.find(row.name); estimate != paired.end()) {
      Judge(entry, estimate->second, rules.threshold);
    } else {
      unpaired.push_back(&entry);
    }
  }
  const bool is_gpu =
      comparison.same_machine && after.context.Text(results::context_key::kDeviceType) == "gpu";
  JudgeUnpaired(unpaired, is_gpu, rules.threshold);

  for (Entry& entry : entries) comparison.rows.push_back(std::move(entry.row));
  SortWorstFirst(comparison.rows);
  comparison.has_lost_most_rows =
      comparison.same_machine && !rules.allows_removed && !SelectOtherRows(before.context, after.context) &&
      std::ranges::count_if(comparison.rows, &RowComparison::IsMissing) > std::ssize(after.rows);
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
  throw UsageError(
      "{} and {} have no row in common. If rows were renamed, say so under [renamed] in clgauge.toml",
      old_name, new_name);
}

}  // namespace clgauge::tracking
