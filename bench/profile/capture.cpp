#include "profile/capture.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "description/writer.h"
#include "profile/launch_choice.h"
#include "profile/saved_launch.h"
#include "profile/selector.h"
#include "results/read.h"
#include "source/client.h"
#include "support/errors.h"
#include "support/interrupt.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clgauge::profile {
namespace {

namespace fs = std::filesystem;
using layer::Obstacle;

// Of a kernel that takes less of all kernels' time, one launch will do.
constexpr double kLeastShareForVariety = 0.05;
constexpr double kLeastShareOfProgram = 0.1;
constexpr std::size_t kMostPrograms = 3;
constexpr std::size_t kMostLaunches = 3;

using Namesakes = std::vector<const SavedKernel*>;  // in the order of their first launches

void MakePrivateFolder(const fs::path& folder) {
  if (fs::create_directories(folder)) fs::permissions(folder, fs::perms::owner_all);
}

double TimeOf(const Namesakes& kernels) {
  double sum = 0;
  for (const SavedKernel* kernel : kernels) sum += kernel->Nanoseconds();
  return sum;
}

Varied VariedIn(const SavedKernel& kernel, const Namesakes& namesakes) {
  const layer::LaunchStatistics& all = kernel.statistics;
  const auto is_of_other_program = [&](const SavedKernel* other) {
    return other->record.recipe.hash != kernel.record.recipe.hash;
  };
  Varied varied{.global = all.global.has_varied != 0,
                .local = all.local.has_varied != 0,
                .offset = all.offset.has_varied != 0,
                .program = std::ranges::any_of(namesakes, is_of_other_program)};
  const std::size_t count = kernel.launches.empty() ? 0 : kernel.launches.front().record.arguments.size();
  for (std::size_t i = 0; i < count; ++i) {
    if (i >= all.arguments.size() || all.arguments[i].has_varied != 0) varied.arguments.push_back(i);
  }
  return varied;
}

std::vector<std::string> OthersInWords(const Varied& varied) {
  std::vector<std::string> words;
  if (varied.global) words.emplace_back("the global size");
  if (varied.local) words.emplace_back("the local size");
  if (varied.offset) words.emplace_back("the global offset");
  if (varied.program) words.emplace_back("the source or its options");
  return words;
}

// A program of the other run is this one if it has the same recipe. Or else if it is a binary that came at
// the same turn among the programs of the kernel's name, and one of several was launched as often.
std::vector<std::string> BinariesOf(const SavedKernel& kernel, const Namesakes& namesakes,
                                    const KernelTotal& total) {
  std::vector<const ProgramTotal*> programs;
  programs.reserve(total.programs.size());
  for (const auto& [hash, program] : total.programs) programs.push_back(&program);
  std::ranges::sort(programs, {}, &ProgramTotal::first_launch);
  const ProgramTotal* same = nullptr;
  if (const auto known = total.programs.find(kernel.record.recipe.hash); known != total.programs.end()) {
    same = &known->second;
  } else if (programs.size() == namesakes.size()) {
    same = programs[static_cast<std::size_t>(std::ranges::find(namesakes, &kernel) - namesakes.begin())];
    if (programs.size() > 1 && same->launches != kernel.statistics.launches) same = nullptr;
  }
  std::vector<std::string> binaries;
  for (const std::uint64_t hash : same == nullptr ? std::set<std::uint64_t>() : same->binaries)
    binaries.push_back(fmt::format("{:016x}", hash));
  return binaries;
}

// No copy of the arguments holds such a variable's value. Without the front end, only the replay can tell.
void RequireNoGlobalVariable(const Program& program, const std::string& kernel, const Device& device) try {
  const auto answer = source::FrontEnd(device).Kernels(program);
  const auto* kernels = std::get_if<std::vector<source::KernelFacts>>(&answer);
  if (kernels == nullptr) return;
  const auto facts = std::ranges::find(*kernels, kernel, &source::KernelFacts::name);
  if (facts != kernels->end() && facts->global_variable)
    throw Error("it uses '{}', a variable of program scope that may be written.",
                facts->global_variable->text);
} catch (const UsageError&) {  // it is not installed
}

// Throws Error unless the description gives what the launch gave in the program.
void Replay(const DescribedLaunch& launch, const std::string& device) {
  const ScratchDirectory scratch;
  const fs::path file = scratch.path() / "replay.json";
  const Completed run =
      RunCommand({{OwnExecutable(), "--kernel", launch.description, "--device", device, "--no-ceilings",
                   "--benchmark_min_time=1x", "--benchmark_out=" + file.string()}});
  std::string cause = Trim(run.err);
  for (const results::Row& row :
       fs::exists(file) ? results::ReadDocument(file).rows : std::vector<results::Row>()) {
    if (row.outcome == results::Outcome::kTimed) return;
    cause = row.message;
  }
  throw Error("it does not replay: {}", OneLine(cause));
}

class Describer {
 public:
  Describer(fs::path folder, fs::path scratch) : folder_(std::move(folder)), scratch_(std::move(scratch)) {}

  CapturedKernel Describe(const SavedKernel& saved, const Varied& varied, std::size_t most_launches) {
    const layer::KernelRecord& record = saved.record;
    CapturedKernel kernel{
        .name = record.name,
        .device = SelectorOf({.platform = record.device.platform, .name = record.device.name}),
        .varied = varied,
        .identity = IdentityOf(record.recipe, record.device)};
    if (saved.launches.empty()) {
      const Obstacle obstacle = saved.statistics.obstacle;
      kernel.obstacle =
          obstacle == Obstacle::kNone || obstacle > Obstacle::kNotWritten ? Obstacle::kNotWritten : obstacle;
    }
    for (const ChosenLaunch& chosen : ChooseLaunches(saved, most_launches)) {
      ThrowIfInterrupted();
      ShowProgress("describing " + record.name);
      try {
        kernel.launches.push_back(DescribeLaunch(record, chosen, kernel.device, varied));
      } catch (const std::exception& error) {
        if (kernel.error.empty()) kernel.error = error.what();
      }
    }
    if (!kernel.launches.empty()) kernel.error.clear();
    for (const SavedLaunch& launch : saved.launches) fs::remove_all(launch.folder);
    return kernel;
  }

 private:
  DescribedLaunch DescribeLaunch(const layer::KernelRecord& kernel, const ChosenLaunch& chosen,
                                 const std::optional<std::string>& device, const Varied& varied) {
    DeviceContext* context = device ? &contexts_.try_emplace(*device, *device).first->second : nullptr;
    fs::remove_all(scratch_);
    CapturedLaunch resolved =
        Resolve(*chosen.launch, kernel.name, ProgramOf(kernel, scratch_, context), context);
    resolved.varied_arguments = varied.arguments;
    resolved.varied_otherwise = OthersInWords(varied);
    if (context != nullptr) RequireNoGlobalVariable(resolved.program, kernel.name, context->device());
    std::string name = kernel.name;
    for (int number = 2; fs::exists(folder_ / (name + ".toml")); ++number)
      name = fmt::format("{}-{}", kernel.name, number);
    DescribeCaptured(name, resolved, context).WriteTo(folder_);
    DescribedLaunch launch{folder_ / (name + ".toml"), resolved.launch.global, resolved.launch.local,
                           Seconds(chosen.launch->duration), chosen.share};
    for (const layer::MemoryRecord& memory : chosen.launch->record.memories) {
      launch.bytes += memory.bytes;
      launch.changes_memory = launch.changes_memory || memory.has_changed;
    }
    try {
      if (device) Replay(launch, *device);
    } catch (...) {
      fs::remove(launch.description);
      fs::remove_all(folder_ / name);
      throw;
    }
    return launch;
  }

  fs::path folder_;
  fs::path scratch_;
  std::map<std::string, DeviceContext> contexts_;  // each is opened at its first use
};

// The costliest programs of one name, as far as they matter. Goes on until one has been captured.
void DescribeNamesakes(const Namesakes& namesakes, const KernelTotal& total, bool matters,
                       Describer& describer, std::vector<CapturedKernel>& captured) {
  Namesakes ranked = namesakes;
  std::ranges::stable_sort(ranked, std::greater(), &SavedKernel::Nanoseconds);
  ranked.resize(std::min(ranked.size(), kMostPrograms));
  const double time = TimeOf(namesakes);
  bool has_one = false;
  for (const SavedKernel* saved : ranked) {
    const double share = time > 0 ? saved->Nanoseconds() / time : 1;
    if (has_one && (!matters || share < kLeastShareOfProgram)) return;
    CapturedKernel& kernel = captured.emplace_back(
        describer.Describe(*saved, VariedIn(*saved, namesakes), matters ? kMostLaunches : 1));
    kernel.share = share;
    if (kernel.identity) kernel.binaries = BinariesOf(*saved, namesakes, total);
    has_one |= !kernel.launches.empty();
  }
}

}  // namespace

CaptureFolder::CaptureFolder(fs::path folder, std::vector<std::string> only) try
    : folder_(std::move(folder)), only_(std::move(only)), snapshots_(fs::absolute(folder_) / ".snapshots") {
  DeferInterrupts();
  if (fs::exists(folder_) && !(fs::is_directory(folder_) && fs::is_empty(folder_))) {
    throw UsageError("--capture {}: that exists already; name a new or an empty folder", folder_.string());
  }
  MakePrivateFolder(folder_);
  MakePrivateFolder(snapshots_);
  caches_.emplace();
} catch (const fs::filesystem_error& error) {
  throw UsageError("cannot create {}: {}", error.path1().string(), error.code().message());
}

CaptureFolder::~CaptureFolder() {
  std::error_code left_behind;
  fs::remove_all(snapshots_, left_behind);
}

Environment CaptureFolder::environment() const {
  Environment environment = caches_.value().environment();
  environment.insert({{layer::kCaptureFolderVariable, snapshots_}, {layer::kOnlyVariable, Join(only_, ",")}});
  return environment;
}

std::vector<CapturedKernel> CaptureFolder::Describe(const Profile& profile) {
  caches_.reset();
  const std::vector<SavedKernel> saved = ReadSavedKernels(snapshots_);
  double all_seconds = 0;
  for (const KernelTotal& kernel : profile.kernels) all_seconds += kernel.seconds;
  std::vector<CapturedKernel> captured;
  Describer describer(folder_, snapshots_ / "sources");
  for (const KernelTotal& total : profile.kernels) {
    if (!only_.empty() && std::ranges::find(only_, total.name) == only_.end()) continue;
    if (std::ranges::find(captured, total.name, &CapturedKernel::name) != captured.end()) continue;
    Namesakes namesakes;
    for (const SavedKernel& kernel : saved) {
      if (kernel.record.name == total.name) namesakes.push_back(&kernel);
    }
    if (namesakes.empty()) captured.push_back({.name = total.name, .obstacle = Obstacle::kNotWritten});
    const bool matters = !only_.empty() || total.seconds >= kLeastShareForVariety * all_seconds;
    DescribeNamesakes(namesakes, total, matters, describer, captured);
  }
  return captured;
}

}  // namespace clgauge::profile
