#include "runner/benchmarks.h"

#include <charconv>
#include <cmath>
#include <limits>
#include <map>

#include <benchmark/benchmark.h>

#include "results/keys.h"

namespace clgauge {
namespace {

namespace key = results::row_key;

// Counters that carry what Google Benchmark's own members cannot.
constexpr const char* kCpuSecondsCounter = "cpu_seconds";
constexpr const char* kByDeviceCounter = "by_device_clock";

// The library would abort on a repetition that fails among good ones. So it is never told of a mishap: it
// gets a time so long that it moves on, and its report of that row is dropped.
constexpr double kEndlessSeconds = 1e9;

void Publish(const results::Row& repetition, benchmark::State& state) {
  state.SetIterationTime(repetition.real_seconds * static_cast<double>(state.max_iterations));
  for (const auto& [name, value] : repetition.fields) {
    if (const double* number = std::get_if<double>(&value)) state.counters[name] = *number;
  }
  state.counters[kCpuSecondsCounter] = repetition.cpu_seconds;
  state.counters[kByDeviceCounter] = repetition.fields.Text(key::kClock) == "device" ? 1 : 0;
}

results::Row Collect(const benchmark::BenchmarkReporter::Run& run, const results::Fields& shared) {
  const bool is_aggregate = run.run_type == benchmark::BenchmarkReporter::Run::RT_Aggregate;
  const bool is_percentage = is_aggregate && run.aggregate_unit == benchmark::kPercentage;
  results::Row row{
      .name = run.run_name.str(),
      .aggregate = run.aggregate_name,
      .real_seconds = run.real_accumulated_time / (is_percentage ? 1 : static_cast<double>(run.iterations)),
      .cpu_seconds = run.counters.at(kCpuSecondsCounter),
      .fields = shared};
  for (const auto& [name, counter] : run.counters) {
    if (std::isfinite(counter.value)) row.fields.Set(name, counter.value);
  }
  row.fields.Erase(kCpuSecondsCounter);
  row.fields.Erase(kByDeviceCounter);
  row.fields.Set("repetitions", static_cast<double>(run.repetitions));
  row.fields.Set("threads", 1.0);
  if (is_aggregate) {
    row.fields.Set("aggregate_unit", std::string(is_percentage ? "percentage" : "time"));
    row.fields.Set(key::kIterations, static_cast<double>(run.iterations));
  } else {
    row.fields.Set("repetition_index", static_cast<double>(run.repetition_index));
    row.fields.Set(key::kClock, std::string(run.counters.at(kByDeviceCounter) > 0 ? "device" : "wall"));
  }
  return row;
}

class Runner : public benchmark::BenchmarkReporter {
 public:
  Runner(Sampler& sampler, const Duration& duration, const RowListener& listener)
      : sampler_(sampler), duration_(duration), listener_(listener) {}

  // The library enters a benchmark with ever more iterations until they last long enough, and then once with
  // that many for each further repetition.
  void Enter(const PlannedRow& row, benchmark::State& state) {
    const auto iterations = static_cast<std::size_t>(state.max_iterations);
    while (state.KeepRunningBatch(state.max_iterations)) {
      if (sampler_.open_row() != &row) CloseOpenRow();
      WorkOn(row.name, [&] {
        if (sampler_.open_row() == nullptr) sampler_.Open(row);
        if (iterations <= std::exchange(last_iterations_, iterations)) sampler_.Restart();
        const results::Row repetition =
            sampler_.Extend(duration_.iterations.value_or(iterations), duration_.Enough());
        Publish(repetition, state);
        records_[row.name].fields = repetition.fields;
      });
      if (records_[row.name].has_mishap) state.SetIterationTime(kEndlessSeconds);
    }
  }

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    CloseOpenRow();
    if (runs.empty()) return;
    const Record& record = records_[runs.front().run_name.str()];
    if (record.has_mishap) return;
    std::vector<results::Row> rows;
    rows.reserve(runs.size());
    for (const Run& run : runs) rows.push_back(Collect(run, record.fields));
    listener_.ends(rows);
  }

 private:
  struct Record {
    results::Fields fields;  // the counters of each repetition take the place of these numbers
    bool has_mishap = false;
  };

  void WorkOn(const std::string& name, const std::function<void()>& work) {
    if (records_[name].has_mishap) return;
    listener_.begins(name);
    if (const std::optional<RowError> mishap = Attempt(work)) {
      records_[name].has_mishap = true;
      listener_.fails(name, *mishap);
      sampler_.Abandon();
    }
  }

  void CloseOpenRow() {
    if (const PlannedRow* row = sampler_.open_row()) {
      WorkOn(row->name, [&] { records_[row->name].fields.Merge(sampler_.Close()); });
    }
  }

  Sampler& sampler_;
  const Duration& duration_;
  const RowListener& listener_;
  std::map<std::string, Record> records_;
  std::size_t last_iterations_ = 0;
};

}  // namespace

void Duration::Parse(std::string_view option, const std::string& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string_view suffix = end;
  const bool is_count =
      suffix == "x" && number >= 1 && number <= kLargestIndex && std::trunc(number) == number;
  const bool is_time = (suffix.empty() || suffix == "s") && number >= 0 && std::isfinite(number);
  if (error != std::errc() || !(is_count || is_time)) {
    throw UsageError("{}: '{}' is neither seconds, as 0.5 or 0.5s, nor a count, as 100x", option, text);
  }
  seconds = is_time ? number : 0;
  iterations = is_count ? std::optional(static_cast<std::size_t>(number)) : std::nullopt;
}

double Duration::Enough() const {
  return iterations ? std::numeric_limits<double>::infinity() : std::max(seconds, warm_up_seconds);
}

void InitializeBenchmarks(const Duration& duration, const std::vector<std::string>& flags) {
  // The library reads its flags from the environment too, so those that clgauge serves itself are overruled.
  std::vector<std::string> words{
      "clgauge",
      fmt::format("--benchmark_min_time={:f}" CLGAUGE_SECONDS_SUFFIX, duration.seconds),
      fmt::format("--benchmark_min_warmup_time={:f}", duration.warm_up_seconds),
      "--benchmark_out=",
      "--benchmark_list_tests=false",
      "--benchmark_report_aggregates_only=false",
      "--benchmark_display_aggregates_only=false"};
  words.insert(words.end(), flags.begin(), flags.end());
  std::vector<char*> arguments;
  arguments.reserve(words.size());
  for (std::string& word : words) arguments.push_back(word.data());
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (count > 1) throw UsageError("Google Benchmark does not take {}", arguments[1]);
}

void RunBenchmarks(const std::vector<PlannedRow>& rows, Sampler& sampler, const Duration& duration,
                   const RowListener& listener) {
  if (rows.empty()) return;
  Runner runner(sampler, duration, listener);
  for (const PlannedRow& row : rows) {
    // UseManualTime() puts the suffix back.
    const std::string name = row.name.substr(0, row.name.size() - results::kRowNameSuffix.size());
    benchmark::RegisterBenchmark(name.c_str(), [&](benchmark::State& state) {
      runner.Enter(row, state);
    })->UseManualTime();
  }
  benchmark::RunSpecifiedBenchmarks(&runner, ".");
}

}  // namespace clgauge
