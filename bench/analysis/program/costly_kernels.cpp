#include "analysis/program/costly_kernels.h"

#include <algorithm>
#include <map>
#include <utility>

#include "profile/recording.h"
#include "support/text.h"

namespace clgauge::analysis {
namespace {

constexpr double kLeastCostlyShare = 0.03;  // of the time of all kernels
constexpr std::size_t kMostCostlyKernels = 8;

std::vector<std::string> CostlyNames(const profile::Profile& profile) {
  std::vector<std::string> names;
  for (const profile::KernelTotal& kernel : profile.kernels) {
    const bool is_costly = names.empty() || kernel.seconds >= kLeastCostlyShare * KernelSeconds(profile);
    if (is_costly && names.size() < kMostCostlyKernels) names.push_back(kernel.name);
  }
  return names;
}

}  // namespace

double KernelSeconds(const profile::Profile& profile) {
  double seconds = 0;
  for (const profile::KernelTotal& kernel : profile.kernels) seconds += kernel.seconds;
  return seconds;
}

profile::Profile RunProfiled(const profile::Invocation& program, Environment environment) {
  constexpr std::size_t kMostShown = 4000;
  const profile::Recording recording =
      profile::Record({.program = program, .environment = std::move(environment)});
  if (recording.exit.ok()) return Summarise(recording);
  const std::string output =
      Trim(recording.output.substr(std::max(recording.output.size(), kMostShown) - kMostShown));
  throw FailsAsWritten("{} {}{}", program.words.front(), recording.exit.Describe(),
                       output.empty() ? "" : ":\n" + ValidUtf8(output));
}

CostlyKernels::CostlyKernels(const profile::Invocation& program, const std::vector<std::string>& only,
                             const std::function<void(std::string_view)>& progress) {
  progress("profiling it");
  profile_ = RunProfiled(program);
  if (profile_.kernels.empty())
    throw UsageError("{} launched no OpenCL kernel that clgauge could see; `clgauge profile` tells more",
                     program.words.front());
  std::map<std::string, double> seconds;
  for (const profile::KernelTotal& kernel : profile_.kernels) seconds[kernel.name] += kernel.seconds;
  for (const std::string& name : only) {
    if (!seconds.contains(name))
      throw UsageError("--only {}: it launched no such kernel; the costliest are {}", name,
                       Listed(CostlyNames(profile_)));
  }

  progress("capturing its costly kernels");
  profile::CaptureFolder capture(folder_.path() / "kernels", only.empty() ? CostlyNames(profile_) : only);
  run_seconds_ = std::min(profile_.wall_seconds, RunProfiled(program, capture.environment()).wall_seconds);
  for (profile::CapturedKernel& captured : capture.Describe(profile_)) {
    const double share = captured.share * seconds[captured.name] / std::max(KernelSeconds(profile_), 1e-9);
    kernels_.push_back({std::move(captured), share});
  }
  std::ranges::stable_sort(kernels_, std::greater(), &CostlyKernel::share);
}

}  // namespace clgauge::analysis
