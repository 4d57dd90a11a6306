#include "measure/cold_start.h"

#include <random>

#include "execute/row_error.h"
#include "opencl/program_cache.h"
#include "results/keys.h"
#include "results/message.h"
#include "support/process.h"
#include "support/stopwatch.h"

namespace clgauge {
namespace {

// In a sample that found no entry in clgauge's cache, and so only filled it.
constexpr std::string_view kFilledCacheKey = "filled_cache";

// Source that no cache has seen, not even one that clgauge cannot redirect. Drivers key on preprocessed
// source, so a comment would not do.
std::string NovelKernel() {
  return fmt::format("\nkernel void novel_{0}(global uint* out) {{ *out = {0}u; }}\n",
                     std::random_device()());
}

template <typename Work>
auto UsingProgramCache(const Device& device, Work work) try {
  return work(opencl::ProgramCache(opencl::ProgramCache::DefaultFolder(), device));
} catch (const UsageError& error) {
  throw Unsupported("the program cache is unusable: {}", error.what());
}

results::Row MeasureFirstUse(DeviceContext& context, Case described) {
  Method& method = described.method;
  if (method.origin == Origin::kSource) method.program.epilogue += NovelKernel();
  const opencl::Source source = context.SourceOf(method.program);
  Instance instance(described.problem);
  opencl::Session& session = context.session();

  results::Row row;
  Stopwatch stopwatch;
  if (method.scope == Scope::kFirstResult && method.origin != Origin::kBinaryCache) {
    session.Build({.text = NovelKernel()});
    row.fields.Set("compiler_start_seconds", stopwatch.Lap());
  }
  std::optional<cl::Program> cached;
  if (method.origin == Origin::kBinaryCache) {
    cached =
        UsingProgramCache(context.device(), [&](const auto& cache) { return cache.Load(session, source); });
    if (cached) session.Adopt(source, *cached);
  }
  const double load_seconds = stopwatch.Lap();
  PreparedCase trial(context, described, instance);
  const Timing timing = trial.Run();
  row.fields.Merge(trial.Verify());

  Phases phases = timing.phases;
  phases["build"] = load_seconds + trial.preparation().at("build");
  phases.try_emplace("kernel", timing.wall_seconds);
  if (method.scope == Scope::kWholeUse) {
    phases["context"] = context.context_seconds();
    phases["allocation"] = trial.preparation().at("allocation");
  }
  for (const auto& [phase, seconds] : phases) row.fields.Set(PhaseKey(phase), seconds);

  if (method.origin == Origin::kBinaryCache && !cached) {
    UsingProgramCache(context.device(),
                      [&](const auto& cache) { cache.Store(source, session.Build(source)); });
    row.fields.Set(kFilledCacheKey, true);
  }
  return row;
}

}  // namespace

std::string PhaseKey(std::string_view phase) { return fmt::format("{}_seconds", phase); }

ColdStarts::ColdStarts(std::vector<std::string> command, Origin origin)
    : command_(std::move(command)), origin_(origin) {}

results::Row ColdStarts::RunChild() const {
  const ScratchDirectory empty_cache;
  const ScratchDirectory& cache = origin_ == Origin::kDriverCache ? kept_driver_cache_ : empty_cache;
  ReportingChild child({.words = command_, .environment = opencl::DriverCacheEnvironment(cache.path())});
  const std::optional<std::string> line = child.ReadLine(kNoTimeout);  // the supervisor keeps the time
  if (!line) throw Error("crashed: its process {}", child.exit().Describe());
  const results::Message message = results::Message::Parse(*line);
  if (message.kind != results::Message::Kind::kRows) throw Error("{}", message.text);
  const results::Row& row = message.document.rows.at(0);
  if (row.outcome == results::Outcome::kSkipped) throw Unsupported("{}", row.message);
  if (row.outcome == results::Outcome::kFailed) throw Error("{}", row.message);
  return row;
}

Timing ColdStarts::Run() {
  results::Row row = RunChild();
  const bool filled_driver_cache = origin_ == Origin::kDriverCache && !std::exchange(has_run_, true);
  if (filled_driver_cache || row.fields.Has(kFilledCacheKey)) row = RunChild();
  if (row.fields.Has(kFilledCacheKey)) throw Unsupported("the driver does not take its own binary back");

  Timing timing;
  verdict_ = row.fields;
  for (const std::string_view phase : results::row_key::kPhases) {
    const std::optional<double> seconds = row.fields.Number(PhaseKey(phase));
    if (!seconds) continue;
    timing.phases[std::string(phase)] = *seconds;
    timing.wall_seconds += *seconds;
    verdict_.Erase(PhaseKey(phase));
  }
  return timing;
}

void SendFirstUse(DeviceContext& context, const PlannedRow& planned) {
  results::Row row;
  const auto mishap = Attempt([&] { row = MeasureFirstUse(context, planned.Describe(context.device())); });
  if (mishap) row = mishap->AsRow(planned.name);
  row.name = planned.name;
  results::Message{.kind = results::Message::Kind::kRows, .document = {.rows = {row}}}.Send();
}

}  // namespace clgauge
