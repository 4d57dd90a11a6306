#include "tracking/measurements.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "results/keys.h"
#include "stats/sample.h"
#include "support/errors.h"
#include "support/text.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;
namespace context_key = results::context_key;
namespace row_key = results::row_key;
using results::Outcome;
using results::Row;
using RowGroup = std::span<const Row* const>;  // of one name

constexpr double kQuartileRangePerDeviation = 1.349;

bool IsUsable(double seconds) { return seconds > 0 && std::isfinite(seconds); }

// A failure outranks a time, and a time outranks a skip.
void TakeOutcome(RowTimes& times, Outcome outcome, const std::string& message) {
  if (times.outcome == Outcome::kFailed ||
      (times.outcome == Outcome::kTimed && outcome == Outcome::kSkipped)) {
    return;
  }
  times.outcome = outcome;
  times.message = message;
  if (outcome == Outcome::kFailed) times.seconds.clear();
}

double AggregateSeconds(RowGroup rows, std::string_view aggregate) {
  const auto found = std::ranges::find(rows, aggregate, &Row::aggregate);
  return found != rows.end() && IsUsable((*found)->real_seconds) ? (*found)->real_seconds : 0;
}

// Adds one process's time, if it has one, and returns the spread of its repetitions.
double AddProcess(RowGroup rows, std::vector<double>& seconds) {
  std::vector<double> repetitions;
  for (const Row* row : rows) {
    if (row->IsTimedRepetition() && IsUsable(row->real_seconds)) repetitions.push_back(row->real_seconds);
  }
  if (!repetitions.empty()) {
    seconds.push_back(Median(repetitions));
    for (double& time : repetitions) time = std::log(time);
    return StandardDeviation(repetitions);
  }
  const double median = AggregateSeconds(rows, "median");
  const double typical = median > 0 ? median : AggregateSeconds(rows, "mean");
  if (typical == 0) return 0;
  seconds.push_back(typical);
  return std::log1p(AggregateSeconds(rows, "stddev") / typical);
}

// Calls `visit` with each stretch of `rows` in which `key` is the same, after sorting them by it.
template <typename Key, typename Visit>
void ForEachGroup(std::span<const Row*> rows, Key key, Visit visit) {
  if (!std::ranges::is_sorted(rows, {}, key)) std::ranges::stable_sort(rows, {}, key);
  for (auto first = rows.begin(); first != rows.end();) {
    const auto last =
        std::find_if(first, rows.end(), [&](const Row* row) { return key(row) != key(*first); });
    visit(std::span(first, last));
    first = last;
  }
}

void TakeSetup(RowTimes& times, const results::Fields& fields) {
  times.clock = fields.Text(row_key::kClock);
  times.ceiling_fraction = fields.Number(row_key::kCeilingFraction);
  times.spread = fields.Number(row_key::kSpread).value_or(0) / kQuartileRangePerDeviation;
  results::Fields::Members setup;
  for (const auto key :
       {row_key::kBuildOptions, row_key::kGlobalSize, row_key::kLocalSize, row_key::kSourceHash}) {
    if (fields.Has(key)) setup.emplace_back(key, fields.Text(key));
  }
  times.setup = results::Fields(std::move(setup));
}

RowTimes ReduceRow(std::span<const Row*> rows) {
  RowTimes times{.outcome = rows[0]->outcome, .message = rows[0]->message};
  for (const Row* row : rows) TakeOutcome(times, row->outcome, row->message);
  if (times.outcome != Outcome::kTimed) return times;

  TakeSetup(times, (*std::ranges::find(rows, Outcome::kTimed, &Row::outcome))->fields);
  const auto process = [](const Row* row) { return row->fields.Number(row_key::kProcess).value_or(0); };
  ForEachGroup(rows, process, [&](RowGroup one_process) {
    times.spread = std::max(times.spread, AddProcess(one_process, times.seconds));
  });
  return times;
}

bool VariesByRun(std::string_view key) {
  constexpr std::array<std::string_view, 6> kKeys{context_key::kDate,   context_key::kIncomplete,
                                                  context_key::kDoubts, "executable",
                                                  "mhz_per_cpu",        "load_avg"};
  return key.starts_with(context_key::kCeilingPrefix) || std::ranges::find(kKeys, key) != kKeys.end();
}

std::optional<std::string> TextIfAny(const results::Fields& fields, std::string_view key) {
  return fields.Has(key) ? std::optional(fields.Text(key)) : std::nullopt;
}

}  // namespace

std::optional<double> RowTimes::Typical() const {
  return seconds.empty() ? std::nullopt : std::optional(Median(seconds));
}

void Measurements::Add(const Measurements& more) {
  if (rows.empty()) context = more.context;
  for (const auto& [name, added] : more.rows) {
    const auto [place, is_new] = rows.try_emplace(name, added);
    if (is_new) continue;
    RowTimes& times = place->second;
    TakeOutcome(times, added.outcome, added.message);
    if (times.outcome != Outcome::kTimed) continue;
    if (times.seconds.empty()) {
      if (added.outcome == Outcome::kTimed) times = added;
    } else if (added.clock == times.clock) {
      std::ranges::copy(added.seconds, std::back_inserter(times.seconds));
      times.spread = std::max(times.spread, added.spread);
    }
  }
}

Measurements Reduce(const results::Document& document) {
  std::vector<const Row*> rows;
  for (const Row& row : document.rows) {
    if (row.aggregate != "BigO" && row.aggregate != "RMS") rows.push_back(&row);
  }
  Measurements measurements{.context = document.context};
  const auto name = [](const Row* row) -> std::string_view { return row->name; };
  ForEachGroup(rows, name, [&](std::span<const Row*> group) {
    measurements.rows.emplace_hint(measurements.rows.end(), group[0]->name, ReduceRow(group));
  });
  return measurements;
}

std::vector<fs::path> ResultFiles(const fs::path& path) try {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (Lowercase(entry->path().extension().string()) == ".json" && !entry->is_directory()) {
      files.push_back(entry->path());
    }
  }
  std::ranges::sort(files);
  return files;
} catch (const fs::filesystem_error& error) {
  throw UsageError("cannot read {}: {}", path.string(), error.code().message());
}

Differences Changed(const results::Fields& before, const results::Fields& after) {
  Differences differences;
  for (const results::Fields* side : {&before, &after}) {
    for (const auto& [key, value] : *side) {
      if (VariesByRun(key)) continue;
      Difference difference{TextIfAny(before, key), TextIfAny(after, key)};
      if (difference.before != difference.after) differences[key] = std::move(difference);
    }
  }
  return differences;
}

bool IsSameDevice(const results::Fields& one, const results::Fields& other) {
  return std::ranges::all_of(std::array{context_key::kPlatform, context_key::kDevice, context_key::kCpuModel,
                                        context_key::kCpuCount},
                             [&](std::string_view key) { return one.Text(key) == other.Text(key); });
}

}  // namespace clgauge::tracking
