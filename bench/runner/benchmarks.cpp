#include "runner/benchmarks.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include <benchmark/benchmark.h>

#include "execute/attempt.h"

namespace clgauge {
namespace {

// The library's search for an iteration count overshoots by half, so a row lasts about a tenth of a second.
constexpr double kDefaultMinSeconds = 0.07;

// Which call of a benchmark's function a run comes from. Most calls only search for the iteration count.
constexpr const char* kCallCounter = "call";

// Holds one row prepared at a time, so that one problem is in memory at a time, and reports each row when the
// library has done with it.
class PreparedRows : public benchmark::BenchmarkReporter {
 public:
  PreparedRows(SamplingContext& context, const std::vector<Subject>& subjects, const RowListener& listener)
      : context_(context), subjects_(subjects), listener_(listener), measurements_(subjects.size()) {}

  Sampler& SetUp(std::size_t row) {
    if (sampler_ && row == current_) return *sampler_;
    TearDown();
    listener_.begins(current_ = row);
    return sampler_.emplace(context_, subjects_[row]);
  }

  // Returns the call's number.
  double Keep(Repetition repetition) {
    calls_.emplace_back(current_, std::move(repetition));
    return static_cast<double>(calls_.size() - 1);
  }

  void Discard() { sampler_.reset(); }

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    if (runs.empty() || runs.front().run_type == Run::RT_Aggregate) return;
    TearDown();
    const auto call_of = [&](const Run& run) {
      return calls_.at(static_cast<std::size_t>(run.counters.at(kCallCounter)));
    };
    const std::size_t row = call_of(runs.front()).first;
    for (const Run& run : runs) measurements_[row].repetitions.push_back(call_of(run).second);
    listener_.ends(row, measurements_[row]);
  }

 private:
  // Verifies the last iteration.
  void TearDown() {
    if (sampler_) measurements_[current_] = sampler_->Finish();
    sampler_.reset();
  }

  SamplingContext& context_;
  const std::vector<Subject>& subjects_;
  const RowListener& listener_;
  std::size_t current_ = 0;
  std::optional<Sampler> sampler_;
  std::vector<std::pair<std::size_t, Repetition>> calls_;  // each with its row
  std::vector<Measurement> measurements_;
};

// A failure is thrown through the library, which would abort on one failed repetition among good ones.
void TimeRow(benchmark::State& state, PreparedRows* rows, std::size_t row) {
  Sampler& sampler = rows->SetUp(row);
  for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(sampler.Iterate());
  state.counters[kCallCounter] = rows->Keep(sampler.EndRepetition());
}

// The library's arguments are integers, so it gets a word or a fraction as part of the name.
auto* Register(const RowId& id, PreparedRows& rows, std::size_t row) {
  std::string name = id.family + '/' + id.variant;
  std::vector<std::string> axes;
  std::vector<std::int64_t> arguments;
  for (const auto& [axis, value] : id.point) {
    if (value.is_whole()) {
      axes.push_back(axis);
      arguments.push_back(static_cast<std::int64_t>(value.Number()));
    } else {
      name += '/' + axis + ':' + value.Text();
    }
  }
  auto* registered = benchmark::RegisterBenchmark(name.c_str(), TimeRow, &rows, row)->UseManualTime();
  return axes.empty() ? registered : registered->ArgNames(axes)->Args(arguments);
}

// The library ends a benchmark once the wall time is five times its minimum, but not under manual time. There
// a short kernel with a long reset would take minutes, so the minimum is scaled to the same effect.
void SetDuration(auto* registered, Sampler& sampler, const BenchmarkFlags& flags) {
  const bool is_one_use = sampler.takes_new_process() && !flags.min_seconds;
  if (flags.iterations || flags.min_seconds == 0.0 || is_one_use) {
    registered->Iterations(static_cast<benchmark::IterationCount>(flags.iterations.value_or(1)));
    return;
  }
  const double scale = std::min(1.0, (flags.min_seconds ? 5 : 2) * sampler.TimedShare());
  registered->MinTime(scale * flags.min_seconds.value_or(kDefaultMinSeconds));
  if (flags.warm_up_seconds > 0) registered->MinWarmUpTime(scale * flags.warm_up_seconds);
}

}  // namespace

void InitializeBenchmarks(const BenchmarkFlags& flags) {
  // The library reads its flags from the environment too, so those that clgauge serves itself are overruled.
  std::vector<std::string> words{"clgauge",
                                 fmt::format("--benchmark_min_warmup_time={:f}", flags.warm_up_seconds),
                                 fmt::format("--benchmark_repetitions={}", flags.repetitions),
                                 fmt::format("--benchmark_enable_random_interleaving={}", flags.interleaves),
                                 fmt::format("--v={}", flags.verbosity),
                                 "--benchmark_out=",
                                 "--benchmark_list_tests=false",
                                 "--benchmark_report_aggregates_only=false",
                                 "--benchmark_display_aggregates_only=false"};
  std::vector<char*> arguments(words.size());
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
}

void RunBenchmarks(SamplingContext& context, const std::vector<RowToMeasure>& rows,
                   const std::vector<Subject>& subjects, const BenchmarkFlags& flags,
                   const RowListener& listener) {
  PreparedRows prepared(context, subjects, listener);
  benchmark::ClearRegisteredBenchmarks();
  bool has_any = false;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    // Each is tried before the library starts, since a later error makes it start the others over.
    prepared.Discard();
    if (const auto error = AttemptRecoverable([&] { prepared.SetUp(row); })) {
      listener.ends(row, {.error = error});
      continue;
    }
    SetDuration(Register(rows[row].id, prepared, row), prepared.SetUp(row), flags);
    has_any = true;
  }
  if (rows.size() > 1) prepared.Discard();
  if (has_any) benchmark::RunSpecifiedBenchmarks(&prepared, ".");
}

}  // namespace clgauge
