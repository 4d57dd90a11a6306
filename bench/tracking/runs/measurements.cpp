#include "tracking/runs/measurements.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>

#include <fmt/format.h>

#include "results/keys.h"
#include "stats/sample.h"
#include "support/terminal.h"
#include "tracking/runs/row_names.h"

namespace clgauge::tracking {
namespace {

namespace row_key = results::row_key;
using results::Outcome;
using results::Row;
using Rows = std::vector<const Row*>;
using RowsByProcess = std::map<std::size_t, Rows>;  // of one benchmark

constexpr double kQuartileRangePerDeviation = 1.349;

bool IsUsable(double value) { return value > 0 && std::isfinite(value); }

double ProcessOf(const Row& row) { return row.fields.Number(row_key::kProcess).value_or(0); }

// A failure outranks a time, and a time outranks a skip.
void TakeOutcome(RowTimes& times, Outcome outcome, const std::string& message) {
  if (times.outcome == Outcome::kFailed ||
      (times.outcome == Outcome::kTimed && outcome == Outcome::kSkipped)) {
    return;
  }
  times.outcome = outcome;
  times.message = message;
}

const Row* FindAggregate(const Rows& rows, std::string_view aggregate) {
  const auto found = std::ranges::find(rows, aggregate, &Row::aggregate);
  return found != rows.end() && IsUsable((*found)->real_seconds) ? *found : nullptr;
}

// The rows that give one process's time: its repetitions, or else an aggregate of them.
Rows TimedRows(const Rows& rows) {
  Rows timed;
  std::ranges::copy_if(rows, std::back_inserter(timed), [](const Row* row) {
    return row->IsTimedRepetition() && IsUsable(row->real_seconds);
  });
  for (const char* aggregate : {"median", "mean"}) {
    const Row* row = timed.empty() ? FindAggregate(rows, aggregate) : nullptr;
    if (row != nullptr) timed.push_back(row);
  }
  return timed;
}

// Adds one process, with the median of `seconds_of` over its timed rows.
template <typename Seconds>
void AddProcess(RowTimes& times, std::size_t process, const Rows& timed, Seconds seconds_of) {
  std::vector<double> values(timed.size());
  std::ranges::transform(timed, values.begin(), seconds_of);
  std::erase_if(values, [](double value) { return !IsUsable(value); });
  if (values.empty()) return;
  times.seconds.push_back(Median(values));
  times.processes.push_back(process);
  for (double& value : values) value = std::log(value);
  times.spread = std::max(times.spread, StandardDeviation(values));
}

void TakeSetup(RowTimes& times, const results::Fields& fields) {
  times.clock = fields.Text(row_key::kClock);
  times.ceiling_fraction = fields.Number(row_key::kCeilingFraction);
  times.spread =
      std::max(times.spread, fields.Number(row_key::kSpread).value_or(0) / kQuartileRangePerDeviation);
  results::Fields::Members setup;
  for (const auto key :
       {row_key::kBuildOptions, row_key::kGlobalSize, row_key::kLocalSize, row_key::kSourceHash}) {
    if (fields.Has(key)) setup.emplace_back(key, fields.Text(key));
  }
  times.setup = results::Fields(std::move(setup));
}

std::optional<double> WaitingOf(const RowsByProcess& processes) {
  std::vector<double> waits;
  for (const auto& [process, rows] : processes) {
    for (const Row* row : TimedRows(rows)) {
      if (!IsUsable(row->cpu_seconds) || row->name.find("/manual_time") != std::string::npos)
        return std::nullopt;
      waits.push_back(std::max(0.0, std::log(row->real_seconds) - std::log(row->cpu_seconds)));
    }
  }
  return waits.empty() ? std::nullopt : std::optional(Mean(waits));
}

RowTimes ReduceTimes(const RowsByProcess& processes) {
  const Row& first = *processes.begin()->second.front();
  RowTimes times;
  times.benchmark = first.name;
  times.outcome = first.outcome;
  times.message = first.message;
  for (const auto& [process, rows] : processes) {
    for (const Row* row : rows) TakeOutcome(times, row->outcome, row->message);
    const Rows timed = TimedRows(rows);
    if (timed.empty()) continue;
    if (times.seconds.empty()) TakeSetup(times, timed[0]->fields);
    AddProcess(times, process, timed, &Row::real_seconds);
    if (const Row* deviation = timed[0]->aggregate.empty() ? nullptr : FindAggregate(rows, "stddev")) {
      times.spread = std::max(times.spread, std::log1p(deviation->real_seconds / timed[0]->real_seconds));
    }
  }
  times.waiting = WaitingOf(processes);
  times.ran_last_time = times.outcome == Outcome::kTimed;
  if (times.ran_last_time) return times;
  RowTimes untimed;
  untimed.benchmark = first.name;
  untimed.outcome = times.outcome;
  untimed.ran_last_time = false;
  untimed.message = times.message;
  return untimed;
}

// Google Benchmark's files do not mark which counters are rates.
bool IsRate(std::string_view key) {
  return key.ends_with("per_second") || key.ends_with("per_sec") || key.ends_with("/s") ||
         key.ends_with("/sec");
}

void AddRates(Measurements& measurements, const std::string& name, const RowsByProcess& processes) {
  for (const auto& [process, rows] : processes) {
    const Rows timed = TimedRows(rows);
    if (timed.empty()) continue;
    const Row& first = *timed[0];
    for (const auto& member : first.fields) {
      const std::string& key = member.first;
      const double rate = IsRate(key) ? first.fields.Number(key).value_or(0) : 0;
      if (rate <= 0) continue;
      RowTimes& times = measurements.rows[fmt::format("{} [1/{}]", name, key)];
      times.benchmark = first.name;
      times.work = {rate * first.real_seconds, rate * first.cpu_seconds};
      AddProcess(times, process, timed,
                 [&key](const Row* row) { return 1 / row->fields.Number(key).value_or(0); });
    }
  }
}

void AddMetric(Measurements& measurements, const std::string& name, const RowsByProcess& processes,
               const Metric& metric) {
  RowTimes times{.benchmark = processes.begin()->second.front()->name, .metric = metric};
  for (const auto& [process, rows] : processes) {
    AddProcess(times, process, TimedRows(rows), [&metric](const Row* row) {
      const std::optional<double> value = metric.IsTime() ? row->cpu_seconds : row->fields.Number(metric.key);
      return value ? metric.CostOf(*value) : 0;
    });
  }
  if (!times.seconds.empty()) measurements.rows[fmt::format("{} [{}]", name, metric.key)] = std::move(times);
}

}  // namespace

std::optional<double> RowTimes::Typical() const {
  return seconds.empty() ? std::nullopt : std::optional(Median(seconds));
}

void Measurements::Add(const Measurements& later) {
  context = later.context;
  volatile_keys.Add(context);
  for (const auto& [name, added] : later.rows) {
    RowTimes& times = rows.try_emplace(name, RowTimes{.benchmark = added.benchmark,
                                                      .metric = added.metric,
                                                      .outcome = Outcome::kSkipped})
                          .first->second;
    TakeOutcome(times, added.outcome, added.message);
    times.ran_last_time = added.ran_last_time;
    if (added.seconds.empty()) continue;
    if (added.clock != times.clock) {
      times.seconds.clear();
      times.processes.clear();
    }
    const double share = static_cast<double>(added.seconds.size()) /
                         static_cast<double>(times.seconds.size() + added.seconds.size());
    times.waiting =
        times.waiting && added.waiting ? std::lerp(*times.waiting, *added.waiting, share) : added.waiting;
    std::ranges::copy(added.seconds, std::back_inserter(times.seconds));
    for (const std::size_t process : added.processes) times.processes.push_back(process_count + process);
    times.spread = std::max(times.spread, added.spread);
    std::tie(times.clock, times.setup, times.ceiling_fraction, times.work) =
        std::tie(added.clock, added.setup, added.ceiling_fraction, added.work);
  }
  process_count += later.process_count;
}

Measurements Reduce(const results::Document& document, const Rules& rules) {
  const std::vector<std::string> names = UniqueNames(document, rules);
  std::map<double, std::size_t> processes;
  for (const Row& row : document.rows) processes.try_emplace(ProcessOf(row));
  for (std::size_t count = 0; auto& [number, index] : processes) index = count++;
  std::map<std::string_view, RowsByProcess> benchmarks;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Row& row = document.rows[i];
    if (row.aggregate != "BigO" && row.aggregate != "RMS")
      benchmarks[names[i]][processes[ProcessOf(row)]].push_back(&row);
  }
  Measurements measurements{.context = document.context, .process_count = processes.size()};
  const bool has_fixed_work = document.context.Has(results::context_key::kVersion);
  for (const auto& [name, rows] : benchmarks) {
    const auto added = measurements.rows.emplace_hint(measurements.rows.end(), name, ReduceTimes(rows));
    if (added->second.seconds.empty()) continue;
    if (!has_fixed_work) AddRates(measurements, added->first, rows);
    for (const Metric& metric : rules.metrics) AddMetric(measurements, added->first, rows, metric);
  }
  for (auto& [name, times] : measurements.rows)
    times.benchmark = rules.PresentName(std::move(times.benchmark));
  return measurements;
}

void WarnOfAbsentMetrics(const Measurements& measurements, const Rules& rules) {
  for (const Metric& metric : rules.metrics) {
    if (std::ranges::none_of(measurements.rows,
                             [&](const auto& row) { return row.second.metric.key == metric.key; }))
      Warn(fmt::format("no row has a counter named '{}', so it is not judged", metric.key));
  }
}

void DropRedundantRates(const std::vector<Measurements*>& results) {
  struct Evidence {
    CountedWork first;
    bool varies_by_real_time = false;
    bool varies_by_cpu_time = false;
  };
  const auto differ = [](double one, double other) { return !(std::abs(one / other - 1) < 1e-3); };
  std::map<std::string, Evidence> rates;
  for (const Measurements* result : results) {
    for (const auto& [name, times] : result->rows) {
      if (!times.work) continue;
      Evidence& evidence = rates.try_emplace(name, Evidence{*times.work}).first->second;
      evidence.varies_by_real_time |= differ(times.work->by_real_time, evidence.first.by_real_time);
      evidence.varies_by_cpu_time |= differ(times.work->by_cpu_time, evidence.first.by_cpu_time);
    }
  }
  for (Measurements* result : results) {
    std::erase_if(result->rows, [&rates](const auto& row) {
      if (!row.second.work) return false;
      const Evidence& evidence = rates.at(row.first);
      return !evidence.varies_by_real_time || !evidence.varies_by_cpu_time;
    });
  }
}

}  // namespace clgauge::tracking
