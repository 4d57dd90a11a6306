#include "measure/cold_start.h"

#include <algorithm>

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

void Store(DeviceContext& context, const opencl::Source& source) {
  UsingProgramCache(context.device(), [&](const opencl::ProgramCache& cache) {
    cache.Store(source, context.session().Build(source));
  });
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
  if (method.origin == Origin::kBinaryCache && sample.built_from_source) Store(context, source);
  return sample;
}

void SaveBinary(DeviceContext& context, const Program& program) {
  const opencl::Source source = context.SourceOf(program);
  const auto has_entry = [&](const opencl::ProgramCache& cache) { return exists(cache.EntryFor(source)); };
  if (!UsingProgramCache(context.device(), has_entry)) Store(context, source);
}

ColdStarts::ColdStarts(StartCold start, Origin origin, std::size_t max_group_size,
                       std::shared_ptr<DriverCache>& filled)
    : start_(std::move(start)), origin_(origin), max_group_size_(max_group_size), filled_(filled) {}

Timing ColdStarts::Run() {
  ColdSample sample;
  if (origin_ == Origin::kSource) {
    sample = FillNewCache();
  } else if (std::exchange(has_run_, true)) {
    sample = Start();
  } else {
    sample = origin_ == Origin::kDriverCache ? FirstFromDriverCache() : FirstFromBinaryCache();
  }
  verdict_ = sample.verdict;
  Timing timing{.phases = sample.phases};
  for (const auto& [phase, seconds] : sample.phases) timing.wall_seconds += seconds;
  return timing;
}

ColdSample ColdStarts::Start() const {
  return start_(opencl::DriverCacheEnvironment(cache_->folder.path()), {max_group_size_, cache_->novelty});
}

ColdSample ColdStarts::FillNewCache() {
  cache_ = std::make_shared<DriverCache>();
  ColdSample sample = Start();
  cache_->build_seconds = sample.phases.at(Phase::kBuild);
  filled_ = cache_;
  return sample;
}

ColdSample ColdStarts::FirstFromDriverCache() {
  cache_ = filled_;
  if (!cache_) FillNewCache();
  ColdSample second = Start();
  // A driver that clgauge does not know may have its cache elsewhere.
  constexpr double kSignOfACache = 5;
  if (HoldsData(cache_->folder.path()) ||
      cache_->build_seconds > kSignOfACache * second.phases.at(Phase::kBuild))
    return second;
  throw Unsupported("the driver has no compile cache, or has it turned off");
}

// The first process may have to save the binary. The first that loads it may fill the driver's cache, since
// some binaries are compiled once more.
ColdSample ColdStarts::FirstFromBinaryCache() {
  cache_ = std::make_shared<DriverCache>();
  if (Start().built_from_source && Start().built_from_source) {
    throw Unsupported("the driver does not take its own binary back");
  }
  return Start();
}

}  // namespace clgauge
