#include "measure/cold_start.h"

#include <algorithm>
#include <random>

#include "opencl/program_cache.h"
#include "support/stopwatch.h"

namespace clgauge {
namespace {

namespace fs = std::filesystem;

// Drivers key their caches on preprocessed source, so a comment would not make it new.
std::string NovelKernel(std::uint32_t novelty) {
  return fmt::format("\nkernel void novel_{0}(global uint* out) {{ *out = {0}u; }}\n", novelty);
}

template <typename Work>
auto UsingProgramCache(const Device& device, Work work) try {
  return work(opencl::ProgramCache(opencl::ProgramCache::DefaultFolder(), device));
} catch (const UsageError& error) {
  throw Unsupported("the program cache is unusable: {}", error.what());
}

bool HoldsData(const fs::path& folder) {
  return std::ranges::any_of(fs::recursive_directory_iterator(folder), [](const fs::directory_entry& entry) {
    return entry.is_regular_file() && entry.file_size() > 0;
  });
}

}  // namespace

ColdSample MeasureColdStart(DeviceContext& context, Case described, std::uint32_t novelty) {
  Method& method = described.method;
  if (method.origin != Origin::kBinaryCache) method.program.epilogue += NovelKernel(novelty);
  const opencl::Source source = context.SourceOf(method.program);
  Instance instance(described.problem);
  opencl::Session& session = context.session();

  ColdSample sample;
  Stopwatch stopwatch;
  if (method.scope == Scope::kFirstResult && method.origin == Origin::kSource) {
    session.Build({.text = NovelKernel(novelty)});
    sample.verdict.remarks.figures["compiler_start_seconds"] = stopwatch.Lap();
  }
  if (method.origin == Origin::kBinaryCache) {
    const auto load = [&](const opencl::ProgramCache& cache) { return cache.Load(session, source); };
    if (const std::optional<cl::Program> cached = UsingProgramCache(context.device(), load)) {
      session.Adopt(source, *cached);
      sample.built_from_source = false;
    }
  }
  const double load_seconds = stopwatch.Lap();
  PreparedCase prepared(context, described, instance);
  const Timing timing = prepared.Run();
  const Verdict verdict = prepared.Verify();
  sample.verdict.is_checked = verdict.is_checked;
  sample.verdict.remarks.Add(verdict.remarks);

  sample.phases = timing.phases;
  sample.phases[Phase::kBuild] = load_seconds + prepared.preparation().at(Phase::kBuild);
  sample.phases.try_emplace(Phase::kKernel, timing.wall_seconds);
  if (method.scope == Scope::kWholeUse) {
    sample.phases[Phase::kContext] = context.context_seconds();
    sample.phases[Phase::kAllocation] = prepared.preparation().at(Phase::kAllocation);
  }
  if (method.origin == Origin::kBinaryCache && sample.built_from_source) {
    UsingProgramCache(context.device(),
                      [&](const opencl::ProgramCache& cache) { cache.Store(source, session.Build(source)); });
  }
  return sample;
}

ColdStarts::ColdStarts(StartCold start, Origin origin, std::size_t max_group_size)
    : start_(std::move(start)), origin_(origin), kept_start_{max_group_size, std::random_device()()} {}

Timing ColdStarts::Run() {
  ColdSample sample;
  if (origin_ == Origin::kSource) {
    const ScratchDirectory empty_cache;
    sample = start_(opencl::DriverCacheEnvironment(empty_cache.path()),
                    {kept_start_.max_group_size, std::random_device()()});
  } else if (std::exchange(has_run_, true)) {
    sample = WithKeptCache();
  } else {
    sample = origin_ == Origin::kDriverCache ? FirstFromDriverCache() : FirstFromBinaryCache();
  }
  verdict_ = sample.verdict;
  Timing timing{.phases = sample.phases};
  for (const auto& [phase, seconds] : sample.phases) timing.wall_seconds += seconds;
  return timing;
}

ColdSample ColdStarts::WithKeptCache() const {
  return start_(opencl::DriverCacheEnvironment(kept_cache_.path()), kept_start_);
}

ColdSample ColdStarts::FirstFromDriverCache() const {
  const double first_build = WithKeptCache().phases.at(Phase::kBuild);
  ColdSample second = WithKeptCache();
  // A driver that clgauge does not know may have its cache elsewhere.
  constexpr double kSignOfACache = 5;
  if (HoldsData(kept_cache_.path()) || first_build > kSignOfACache * second.phases.at(Phase::kBuild))
    return second;
  throw Unsupported("the driver has no compile cache, or has it turned off");
}

// The first process may have to save the binary. The first that loads it may fill the driver's cache, since
// some binaries are compiled once more.
ColdSample ColdStarts::FirstFromBinaryCache() const {
  if (WithKeptCache().built_from_source && WithKeptCache().built_from_source) {
    throw Unsupported("the driver does not take its own binary back");
  }
  return WithKeptCache();
}

}  // namespace clgauge
