#include "output/run_document.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include "output/lessons.h"
#include "results/keys.h"
#include "stats/sample.h"
#include "support/text.h"
#include "support/version.h"

namespace clgauge {
namespace {

namespace key = results::row_key;
using results::Fields;

// In the order of the enum Rate.
constexpr std::array kRateKeys{key::kBytesPerSecond, key::kFlopsPerSecond, key::kItemsPerSecond};

std::string ClockName(Clock clock) { return clock == Clock::kDevice ? "device" : "wall"; }

Fields ContextOf(const Run& run) {
  namespace key = results::context_key;
  const auto& [device, cpu_model, cpu_count, cpu_megahertz, cpu_scales] = run.machine;
  const Version& version = BuiltVersion();
  Fields context;
  context.Set(key::kDate,
              fmt::format("{:%FT%T}+00:00", fmt::gmtime(std::chrono::system_clock::to_time_t(run.start))));
  context.Set(key::kCpuCount, static_cast<double>(cpu_count));
  context.Set(key::kCpuModel, cpu_model);
  context.Set("mhz_per_cpu", cpu_megahertz);
  context.Set("cpu_scaling_enabled", cpu_scales);
  context.Set(key::kPlatform, device.platform);
  context.Set(key::kDevice, device.name);
  if (!device.board.empty()) context.Set(key::kBoard, device.board);
  if (!device.shares_host_memory)
    context.Set(key::kMemoryBytes, static_cast<double>(device.global_memory_bytes));
  context.Set(key::kDeviceType, std::string(ToString(device.type)));
  context.Set(key::kDriver, device.driver);
  context.Set(key::kComputeUnits, static_cast<double>(device.compute_units));
  context.Set(key::kVersion, std::string(version.number));
  context.Set(key::kFormat, std::string(results::kFormatVersion));
  if (run.is_of_suite && !version.commit.empty()) {
    context.Set(key::kCommit, std::string(version.commit));
    context.Set(key::kDirty, version.dirty);
  }
  if (run.flushes_cache) context.Set("cache_flushed", true);
  for (const auto& [ceiling, rate] : run.ceilings)
    context.Set(std::string(key::kCeilingPrefix) + ceiling.Name(), rate);
  if (!run.warnings.empty()) context.Set(key::kDoubts, Join(run.warnings, " "));
  if (!run.is_complete) context.Set(key::kIncomplete, true);
  return context;
}

void AddDemand(const Demand& demand, const Work& work, Fields& fields) {
  const std::string_view name_key =
      demand.ceiling.is_memory() ? key::kMemoryCeiling : key::kArithmeticCeiling;
  fields.Set(name_key, demand.ceiling.Name());
  if (demand.rate) fields.Set(fmt::format("{}_rate", name_key), *demand.rate);
  if (!demand.is_steady) fields.Set("ceiling_moved", true);
  if (demand.ceiling.is_memory()) fields.Set(key::kMemoryBytes, demand.amount);
  if (work.sets_ceiling) fields.Set(key::kMeasuresCeiling, demand.ceiling.Name());
}

// What holds for all repetitions.
Fields SharedFields(const Measurement& measurement) {
  Fields fields;
  fields.Set("repetitions", static_cast<double>(measurement.repetitions.size()));
  fields.Set("threads", 1.0);
  fields.Set(key::kVerified, measurement.verified ? 1.0 : 0.0);
  fields.Set(key::kClock, ClockName(measurement.Typical().clock));
  if (const std::optional<Rate> shown = measurement.work.Shown()) {
    fields.Set(key::kRate, std::string(kRateKeys.at(static_cast<std::size_t>(*shown))));
  }
  if (measurement.work.items > 0) fields.Set("item_name", measurement.work.item_name);
  for (const Demand& demand : measurement.demands) AddDemand(demand, measurement.work, fields);
  if (const std::optional<LaunchFacts>& launch = measurement.launch) {
    fields.Set(key::kSourceHash, launch->source_hash);
    fields.Set(key::kBuildOptions, launch->build_options);
    if (!launch->global.empty()) {
      fields.Set(key::kGlobalSize, fmt::format("{}", fmt::join(launch->global, "x")));
      fields.Set(key::kLocalSize,
                 launch->local.empty() ? "auto" : fmt::format("{}", fmt::join(launch->local, "x")));
    }
  }
  for (const KernelTime& kernel : measurement.kernels)
    fields.Set("kernel_seconds_" + kernel.kernel, kernel.seconds);
  for (const auto& [name, figure] : measurement.remarks.figures) fields.Set(name, figure);
  if (!measurement.remarks.label.empty()) fields.Set(key::kLabel, measurement.remarks.label);
  return fields;
}

// The numbers that differ between repetitions, and so get aggregates.
using Counters = std::map<std::string, double, std::less<>>;

Counters CountersOf(const Repetition& repetition, const Work& work) {
  Counters counters{{std::string(key::kWallSeconds), repetition.wall_seconds}};
  if (repetition.spread) counters.emplace(key::kSpread, *repetition.spread);
  if (repetition.busy_cores) counters.emplace(key::kBusyCores, *repetition.busy_cores);
  for (const auto& [phase, seconds] : repetition.phases)
    counters[fmt::format("{}_seconds", ToString(phase))] = seconds;
  for (const Rate rate : {Rate::kBytes, Rate::kFlops, Rate::kItems}) {
    if (work.Count(rate) > 0)
      counters.emplace(kRateKeys.at(static_cast<std::size_t>(rate)), work.Count(rate) / repetition.seconds);
  }
  return counters;
}

struct Statistic {
  const char* name;
  double (*of)(const std::vector<double>&);
  bool is_time;  // that an iteration could have taken
  const char* unit;
};

// Google Benchmark's.
constexpr std::array<Statistic, 4> kStatistics{{
    {"mean", Mean, true, "time"},
    {"median", [](const std::vector<double>& values) { return Median(values); }, true, "time"},
    {"stddev", StandardDeviation, false, "time"},
    {"cv",
     [](const std::vector<double>& values) {
       return Mean(values) == 0 ? 0 : StandardDeviation(values) / Mean(values);
     },
     false, "percentage"},
}};

class RowWriter {
 public:
  RowWriter(const Run& run, const RunRow& row, std::size_t process, results::Row blank)
      : run_(run),
        row_(row),
        process_(process),
        measurement_(row.measurements.at(process)),
        blank_(std::move(blank)) {
    blank_.fields.Merge(SharedFields(measurement_));
  }

  results::Row OfRepetition(std::size_t index) const {
    const Repetition& repetition = measurement_.repetitions[index];
    results::Row written = blank_;
    written.real_seconds = repetition.seconds;
    written.cpu_seconds = repetition.cpu_seconds;
    written.fields.Set("repetition_index", static_cast<double>(index));
    written.fields.Set(key::kIterations, static_cast<double>(repetition.iterations));
    written.fields.Set(key::kClock, ClockName(repetition.clock));
    for (const auto& [name, value] : CountersOf(repetition, measurement_.work))
      written.fields.Set(name, value);
    AddRatios(written);
    return written;
  }

  results::Row OfAll(const Statistic& statistic) const {
    std::vector<double> seconds;
    std::vector<double> cpu_seconds;
    std::map<std::string, std::vector<double>> counters;
    for (const Repetition& repetition : measurement_.repetitions) {
      seconds.push_back(repetition.seconds);
      cpu_seconds.push_back(repetition.cpu_seconds);
      for (const auto& [name, value] : CountersOf(repetition, measurement_.work))
        counters[name].push_back(value);
    }
    results::Row written = blank_;
    written.aggregate = statistic.name;
    written.real_seconds = statistic.of(seconds);
    written.cpu_seconds = statistic.of(cpu_seconds);
    written.fields.Set("aggregate_unit", std::string(statistic.unit));
    written.fields.Set(key::kIterations, static_cast<double>(seconds.size()));
    for (const auto& [name, values] : counters) written.fields.Set(name, statistic.of(values));
    if (statistic.is_time) AddRatios(written);
    return written;
  }

 private:
  void AddRatios(results::Row& written) const {
    if (const auto share = run_.CeilingFraction(measurement_, written.real_seconds))
      written.fields.Set(key::kCeilingFraction, *share);
    if (const auto speedup = run_.Speedup(row_, process_, written.real_seconds))
      written.fields.Set(key::kSpeedup, *speedup);
  }

  const Run& run_;
  const RunRow& row_;
  std::size_t process_;
  const Measurement& measurement_;
  results::Row blank_;
};

}  // namespace

std::vector<results::Row> DocumentRows(const Run& run, std::size_t row, std::size_t process,
                                       const DocumentOptions& options) {
  results::Row blank{.name = run.rows[row].id.Name(), .time_unit = options.time_unit};
  blank.fields.Set("family_index", static_cast<double>(row));
  blank.fields.Set("per_family_instance_index", 0.0);
  blank.fields.Set(key::kIterations, 0.0);
  if (run.processes > 1) blank.fields.Set(key::kProcess, static_cast<double>(process));
  const Measurement& measurement = run.rows[row].measurements.at(process);
  if (measurement.error) {
    blank.outcome = measurement.error->is_skip() ? results::Outcome::kSkipped : results::Outcome::kFailed;
    blank.message = measurement.error->message;
    return {blank};
  }
  const RowWriter writer(run, run.rows[row], process, blank);
  const std::size_t count = measurement.repetitions.size();
  std::vector<results::Row> rows;
  for (std::size_t i = 0; i < count && (count == 1 || !options.has_aggregates_only); ++i)
    rows.push_back(writer.OfRepetition(i));
  if (count == 1) return rows;
  for (const Statistic& statistic : kStatistics) rows.push_back(writer.OfAll(statistic));
  return rows;
}

results::Document DocumentOf(const Run& run, const DocumentOptions& options) {
  results::Document document{.context = options.context};
  document.context.Merge(ContextOf(run));
  for (std::size_t row = 0; row < run.rows.size(); ++row) {
    for (std::size_t process = 0; process < run.rows[row].measurements.size(); ++process) {
      std::ranges::move(DocumentRows(run, row, process, options), std::back_inserter(document.rows));
    }
  }
  document.lessons = FirstInWords(run.lessons);
  for (const FamilyAnswer& finding : run.findings) {
    document.findings.push_back({finding.family, run.questions.at(finding.family), finding.text});
  }
  return document;
}

}  // namespace clgauge
