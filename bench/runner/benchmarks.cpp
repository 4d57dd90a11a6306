#include "runner/benchmarks.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include <benchmark/benchmark.h>

#include "execute/attempt.h"

namespace clgauge {
namespace {

// Without flags a row is timed for this long by the wall clock, and a slow one for a few iterations.
constexpr double kDefaultSeconds = 0.04;
constexpr double kFewIterations = 3;
constexpr double kSlowRowSeconds =
    0.1;  // the most that those may take; beyond it, the verified run is the row

// Which call of a benchmark's function a run comes from. Most calls only search for the iteration count.
constexpr const char* kCallCounter = "call";

// Holds one row prepared at a time, so that one problem is in memory at a time, and reports each row when the
// library has done with it.
class PreparedRows : public benchmark::BenchmarkReporter {
 public:
  PreparedRows(SamplingContext& context, CeilingMeter& meter, const std::set<Ceiling>& ceilings,
               const std::vector<Measurand>& measurands, const RowListener& listener)
      : context_(context),
        meter_(meter),
        ceilings_(ceilings),
        measurands_(measurands),
        listener_(listener),
        rows_(measurands.size()) {}

  Sampler& SetUp(std::size_t row) {
    if (sampler_ && row == current_) return *sampler_;
    TearDown();
    listener_.begins(current_ = row);
    sampler_.emplace(context_, measurands_[row]);
    if (!rows_[row].turns) {
      std::vector<Ceiling> wanted;
      for (const Demand& demand : sampler_->Demands()) {
        if (ceilings_.contains(demand.ceiling)) wanted.push_back(demand.ceiling);
      }
      rows_[row].turns.emplace(meter_, wanted);
      rows_[row].has_room = !sampler_->needs_much_memory();
    }
    return *sampler_;
  }

  // The library would warm up by the manual time, and with a count of iterations never stop. A failure is
  // thrown through the library, which would abort on one failed repetition among good ones.
  void Time(benchmark::State& state, std::size_t index, double warm_up_seconds) {
    Sampler& sampler = SetUp(index);
    Row& row = rows_[index];
    if (row.has_room) row.turns->TakeIfDue();
    if (!std::exchange(row.is_warm, true)) sampler.WarmUp(warm_up_seconds);
    for ([[maybe_unused]] auto iteration : state) {
      state.SetIterationTime(sampler.Iterate());
      if (row.has_room) row.turns->TakeIfDue();
    }
    state.counters[kCallCounter] = static_cast<double>(calls_.size());
    calls_.emplace_back(index, sampler.EndRepetition());
  }

  void Discard() { sampler_.reset(); }

  // Ends the current row without another iteration.
  void EndWith(const Repetition& run) {
    rows_[current_].measurement = sampler_->Describe();
    Discard();
    Report(current_, {run});
  }

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    if (runs.empty() || runs.front().run_type == Run::RT_Aggregate) return;
    TearDown();
    const auto call_of = [&](const Run& run) {
      return calls_.at(static_cast<std::size_t>(run.counters.at(kCallCounter)));
    };
    std::vector<Repetition> repetitions(runs.size());
    std::ranges::transform(runs, repetitions.begin(), [&](const Run& run) { return call_of(run).second; });
    Report(call_of(runs.front()).first, std::move(repetitions));
  }

 private:
  struct Row {
    Measurement measurement;
    std::optional<CeilingTurns> turns;
    bool has_room = true;  // for its ceilings' arrays; if not, they follow it
    bool is_warm = false;
  };

  // Verifies the last iteration.
  void TearDown() {
    if (!sampler_) return;
    // A row that sets a ceiling shares its outputs with that ceiling's turns, which must not pass for it.
    if (!ceilings_.empty() && sampler_->sets_ceiling()) {
      sampler_->Poison();
      sampler_->Iterate();
    }
    rows_[current_].measurement = sampler_->Finish();
    Discard();
  }

  void Report(std::size_t index, std::vector<Repetition> repetitions) {
    Row& row = rows_[index];
    row.measurement.repetitions = std::move(repetitions);
    if (!row.has_room && !ceilings_.empty() && !row.measurement.demands.empty()) context_.DropLastInstance();
    row.turns->Conclude(row.measurement.demands);
    listener_.ends(index, row.measurement);
  }

  SamplingContext& context_;
  CeilingMeter& meter_;
  const std::set<Ceiling>& ceilings_;
  const std::vector<Measurand>& measurands_;
  const RowListener& listener_;
  std::size_t current_ = 0;
  std::optional<Sampler> sampler_;
  std::vector<std::pair<std::size_t, Repetition>> calls_;  // each with its row
  std::vector<Row> rows_;
};

// The library's arguments are integers, so it gets a word or a fraction as part of the name.
auto* Register(const RowId& id, PreparedRows& rows, std::size_t row, double warm_up_seconds) {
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
  const auto time = [=, &rows](benchmark::State& state) { rows.Time(state, row, warm_up_seconds); };
  auto* registered = benchmark::RegisterBenchmark(name.c_str(), time)->UseManualTime();
  return axes.empty() ? registered : registered->ArgNames(axes)->Args(arguments);
}

// The library's search for a count throws away nearly as many iterations as it keeps.
std::size_t DefaultIterations(Sampler& sampler) {
  if (sampler.takes_new_process()) return 1;
  const double pace = sampler.Pace();
  return static_cast<std::size_t>(
      std::max({kDefaultSeconds / pace, std::min(kFewIterations, kSlowRowSeconds / pace), 1.0}));
}

// The library ends a benchmark once the wall time is five times its minimum, but not under manual time. There
// a short kernel with a long reset would take minutes, so the minimum is scaled to the same effect.
void SetDuration(auto* registered, Sampler& sampler, const BenchmarkFlags& flags) {
  if (flags.min_seconds > 0) {
    registered->MinTime(std::min(1.0, 5 * sampler.TimedShare()) * *flags.min_seconds);
    return;
  }
  const bool is_given = flags.iterations || flags.min_seconds;
  registered->Iterations(static_cast<benchmark::IterationCount>(is_given ? flags.iterations.value_or(1)
                                                                         : DefaultIterations(sampler)));
}

bool AsksForMoreThanOneRun(const BenchmarkFlags& flags) {
  return flags.min_seconds || flags.iterations || flags.warm_up_seconds > 0 || flags.repetitions > 1;
}

}  // namespace

void InitializeBenchmarks(const BenchmarkFlags& flags) {
  // The library reads its flags from the environment too, so those that clgauge serves itself are overruled.
  std::vector<std::string> words{"clgauge",
                                 "--benchmark_min_warmup_time=0",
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

void RunBenchmarks(SamplingContext& context, CeilingMeter& meter, const request::Measure& request,
                   const std::vector<Measurand>& measurands, const BenchmarkFlags& flags,
                   const RowListener& listener) {
  const std::vector<RowToMeasure>& rows = request.rows;
  PreparedRows prepared(context, meter, request.ceilings, measurands, listener);
  benchmark::ClearRegisteredBenchmarks();
  bool has_any = false;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    // Each is tried before the library starts, since a later error makes it start the others over.
    prepared.Discard();
    if (const auto error = AttemptRecoverable([&] { prepared.SetUp(row); })) {
      listener.ends(row, {.error = error});
      continue;
    }
    Sampler& sampler = prepared.SetUp(row);
    // A user's outputs are checked again under the second poison.
    const bool may_end = measurands[row].suite_row && !AsksForMoreThanOneRun(flags);
    if (const auto run = may_end ? sampler.RunIfLongerThan(kSlowRowSeconds) : std::nullopt) {
      prepared.EndWith(*run);
      continue;
    }
    SetDuration(Register(rows[row].id, prepared, row, flags.warm_up_seconds), sampler, flags);
    has_any = true;
  }
  if (rows.size() > 1) prepared.Discard();
  if (has_any) benchmark::RunSpecifiedBenchmarks(&prepared, ".");
}

}  // namespace clgauge
