#include "tracking/comparison.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "support/errors.h"
#include "support/text.h"

namespace clgauge::tracking {
namespace {

using results::Outcome;

const RowTimes* FindRow(const Measurements& side, const std::string& name) {
  const auto found = side.rows.find(name);
  return found == side.rows.end() ? nullptr : &found->second;
}

bool Ran(const RowTimes* times) { return times != nullptr && times->outcome == Outcome::kTimed; }

RowSide SideOf(const RowTimes* times) {
  if (!Ran(times)) return {};
  return {times->Typical(), times->ceiling_fraction, times->seconds.size()};
}

std::string Excuse(const RowTimes& times, std::string_view side) {
  return fmt::format("{} in {}{}{}", times.outcome == Outcome::kFailed ? "failed" : "skipped", side,
                     times.message.empty() ? "" : ": ", times.message);
}

// The verdict and its reason for a row whose times cannot be compared. Nothing if they can.
std::optional<std::pair<Verdict, std::string>> JudgeWithoutTimes(BothSides sides, bool same_device) {
  const auto [before, after] = sides;
  if (after == nullptr) return {{Verdict::kRemoved, ""}};
  if (!Ran(after)) {
    const bool is_excused = after->outcome == Outcome::kSkipped && !same_device && Ran(before);
    return {{is_excused ? Verdict::kRemoved : Verdict::kFailed, Excuse(*after, "NEW")}};
  }
  if (!Ran(before)) return {{Verdict::kAdded, before == nullptr ? "" : Excuse(*before, "OLD")}};
  if (before->seconds.empty() || after->seconds.empty()) return {{Verdict::kUnsure, "the clock read zero"}};
  if (before->clock != after->clock && !before->clock.empty() && !after->clock.empty()) {
    return {{Verdict::kUnsure,
             fmt::format("timed by the {} clock, then the {} clock", before->clock, after->clock)}};
  }
  return std::nullopt;
}

std::string WhyUnsure(const RowComparison& row, double threshold) {
  if (row.estimate->margin < std::log1p(threshold) / 2) return "the change is close to the threshold";
  const std::size_t fewest = std::min(row.before.processes, row.after.processes);
  if (row.before.processes + row.after.processes == 2)
    return "one process a side cannot tell noise from change";
  return fewest < kFewestPairs ? "too few processes for this much noise"
                               : "the noise between processes is too large";
}

void TakeEstimate(RowComparison& row, const Estimate& estimate, double threshold) {
  row.estimate = estimate;
  row.before.seconds = estimate.old_seconds;
  row.after.seconds = estimate.new_seconds;
  row.verdict = Judge(estimate, threshold);
  if (row.verdict == Verdict::kUnsure) row.reason = WhyUnsure(row, threshold);
}

void SortWorstFirst(std::vector<RowComparison>& rows) {
  std::ranges::sort(rows, {}, [](const RowComparison& row) {
    const bool never_ran = row.verdict == Verdict::kFailed && !row.ran_before;
    const double ratio = row.estimate ? row.estimate->Ratio() : 0;
    return std::tuple(never_ran, row.verdict, row.verdict == Verdict::kFaster ? ratio : -ratio,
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

std::string_view NameOf(Verdict verdict) {
  constexpr std::array kNames{"failed", "slower", "unsure", "faster", "same", "removed", "added"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

Verdict Judge(const Estimate& estimate, double threshold) {
  const double size = std::abs(estimate.LogRatio());
  const double limit = std::log1p(threshold);
  if (size > estimate.margin && size > limit)
    return estimate.LogRatio() > 0 ? Verdict::kSlower : Verdict::kFaster;
  return size + estimate.margin <= limit ? Verdict::kSame : Verdict::kUnsure;
}

bool Comparison::HasRegression() const { return std::ranges::any_of(rows, &RowComparison::IsRegression); }

const RowComparison* Comparison::Find(std::string_view name) const {
  const auto found = std::ranges::find(rows, name, &RowComparison::name);
  return found == rows.end() ? nullptr : &*found;
}

Comparison Compare(const Measurements& before, const Measurements& after, const Rules& rules,
                   const std::map<std::string, Estimate>& paired) {
  Comparison comparison{.changed = Changed(before.context, after.context),
                        .same_device = IsSameDevice(before.context, after.context),
                        .threshold = rules.threshold};
  std::vector<BothSides> apart;
  std::vector<std::size_t> apart_places;
  const auto add = [&](const std::string& name, BothSides sides) {
    RowComparison& row = comparison.rows.emplace_back(RowComparison{.name = name,
                                                                    .before = SideOf(sides.before),
                                                                    .after = SideOf(sides.after),
                                                                    .ran_before = Ran(sides.before),
                                                                    .ignored = rules.Ignores(name)});
    if (Ran(sides.before) && Ran(sides.after)) row.changed = Changed(sides.before->setup, sides.after->setup);
    if (auto judged = JudgeWithoutTimes(sides, comparison.same_device)) {
      std::tie(row.verdict, row.reason) = std::move(*judged);
    } else if (const auto estimate = paired.find(name); estimate != paired.end()) {
      TakeEstimate(row, estimate->second, rules.threshold);
    } else {
      apart.push_back(sides);
      apart_places.push_back(comparison.rows.size() - 1);
    }
  };
  for (const auto& [name, times] : before.rows) add(name, {&times, FindRow(after, name)});
  for (const auto& [name, times] : after.rows) {
    if (!before.rows.contains(name)) add(name, {nullptr, &times});
  }

  const std::vector<Estimate> estimates = EstimateApart(apart);
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    TakeEstimate(comparison.rows[apart_places[i]], estimates[i], rules.threshold);
  }
  SortWorstFirst(comparison.rows);
  return comparison;
}

void RequireComparable(const Measurements& before, std::string_view old_name, const Measurements& after,
                       std::string_view new_name) {
  RequireTimes(before, old_name);
  const auto is_shared = [&](const auto& row) {
    const RowTimes* other = FindRow(after, row.first);
    return !row.second.seconds.empty() && other != nullptr && !(Ran(other) && other->seconds.empty());
  };
  if (std::ranges::any_of(before.rows, is_shared)) return;
  RequireTimes(after, new_name);
  throw UsageError("{} and {} have no row in common", old_name, new_name);
}

}  // namespace clgauge::tracking
