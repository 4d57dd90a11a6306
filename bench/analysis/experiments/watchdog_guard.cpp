#include "analysis/experiments/watchdog_guard.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "analysis/experiments/ablate.h"
#include "analysis/experiments/launches.h"
#include "support/units.h"

namespace clgauge::analysis {
namespace {

// A bad shape of group, or accesses that no longer coalesce, cost up to the width of a warp.
constexpr double kWorstSlowdown = 64;

}  // namespace

Measurement MeasureKernels(const TakeSamples& sample, const Workload& workload, Rounds rounds) {
  std::set<std::string> timed;
  for (const Launch* launch : LaunchesOf(workload)) {
    if (launch->timed) timed.insert(launch->kernel);
  }
  if (timed.size() > 1) rounds = {.count = 1, .seconds = rounds.seconds};
  return sample({workload}, rounds).front();
}

std::vector<KernelTime> KernelTimesOf(const Workload& workload, const Measurement& measurement) {
  if (!measurement.kernels.empty()) return measurement.kernels;
  std::vector<const Launch*> timed = LaunchesOf(workload);
  std::erase_if(timed, [](const Launch* launch) { return !launch->timed; });
  if (timed.empty()) return {};
  return {{timed.front()->kernel, timed.size(), measurement.Typical().seconds}};
}

WatchdogGuard::WatchdogGuard(const Device& device, TakeSamples sample, source::FrontEnd& front_end,
                             const Workload& original, const Measurement& measured)
    : sample_(std::move(sample)), front_end_(&front_end), original_(&original) {
  if (device.type != DeviceType::kGpu) return;
  for (const auto& [kernel, launches, seconds] : KernelTimesOf(original, measured)) {
    const double each = seconds / static_cast<double>(launches);
    // A launch that is over the limit as written has shown that this device allows it.
    if (each * kWorstSlowdown <= kLongestGpuLaunch || each > kLongestGpuLaunch) continue;
    long_kernels_[kernel] = {each,
                             static_cast<std::size_t>(std::ceil(each * kWorstSlowdown / kLongestGpuLaunch))};
  }
}

void WatchdogGuard::RequireShort(const Workload& changed) {
  if (long_kernels_.empty()) return;
  if (original_part_.empty()) original_part_ = TimePart(*original_);
  const std::map<std::string, double> part = TimePart(changed);
  for (const auto& [name, kernel] : long_kernels_) {
    const double forecast = kernel.launch_seconds * part.at(name) / original_part_.at(name);
    if (forecast <= kLongestGpuLaunch) continue;
    throw Unsupported("a launch would take about {}, and a GPU may be reset after {}",
                      FormatSeconds(forecast), FormatSeconds(kLongestGpuLaunch));
  }
}

std::map<std::string, double> WatchdogGuard::TimePart(Workload workload) {
  // One pass of a loop tells the time of a launch.
  std::erase_if(workload.procedure.steps,
                [](const WorkloadStep& step) { return std::holds_alternative<RepeatWhile>(step); });
  for (const auto& [name, kernel] : long_kernels_)
    workload = SomeGroups(*front_end_, workload, name, kernel.every);
  const Measurement measured =
      MeasureKernels(sample_, workload, {.give_up_seconds = kLongestGpuLaunch / kWorstSlowdown});
  if (measured.error) throw Unsupported("a short trial of it failed: {}", measured.error->message);
  std::map<std::string, double> seconds;
  for (const KernelTime& kernel : KernelTimesOf(workload, measured)) seconds[kernel.kernel] = kernel.seconds;
  return seconds;
}

}  // namespace clgauge::analysis
