#include "measure/summary.h"

#include <algorithm>
#include <functional>
#include <map>

#include "opencl/event_clock.h"
#include "stats/sample.h"

namespace clgauge {
namespace {

template <typename Projection>
std::vector<double> Each(const std::vector<Timing>& iterations, Projection projection) {
  std::vector<double> values(iterations.size());
  std::ranges::transform(iterations, values.begin(), projection);
  return values;
}

// A rare slip is trimmed away with the other outliers.
bool EventsArePlausible(const std::vector<Timing>& iterations) {
  const auto implausible = std::ranges::count_if(iterations, [](const Timing& timing) {
    return !opencl::IsPlausible(timing.device_seconds.value_or(0), timing.wall_seconds);
  });
  return 10 * static_cast<std::size_t>(implausible) <= iterations.size();
}

}  // namespace

Repetition Summarize(const std::vector<Timing>& iterations, bool trusts_events) {
  const bool by_events = trusts_events && EventsArePlausible(iterations);
  const std::vector<double> walls = Each(iterations, &Timing::wall_seconds);
  const std::vector<double> middle = MiddleHalf(
      by_events ? Each(iterations, [](const Timing& timing) { return *timing.device_seconds; }) : walls);
  Repetition repetition{.iterations = iterations.size(),
                        .clock = by_events ? Clock::kDevice : Clock::kWall,
                        .seconds = std::max(Mean(middle), kShortestSeconds),
                        .wall_seconds = InterquartileMean(walls),
                        .cpu_seconds = Mean(Each(iterations, &Timing::cpu_seconds))};
  if (middle.size() > 1) repetition.spread = (middle.back() - middle.front()) / repetition.seconds;
  if (repetition.cpu_seconds > 0) repetition.busy_cores = repetition.cpu_seconds / Mean(walls);
  for (const auto& first : iterations.front().phases) {
    const auto seconds = [&](const Timing& timing) { return timing.phases.at(first.first); };
    repetition.phases[first.first] = InterquartileMean(Each(iterations, seconds));
  }
  return repetition;
}

std::vector<KernelTime> SummarizeKernels(const std::vector<std::vector<StepTiming>>& iterations,
                                         bool trusts_events) {
  std::map<std::string, std::vector<double>> totals;
  std::map<std::string, std::size_t> launches;
  for (std::size_t i = 0; i < iterations.size(); ++i) {
    for (const StepTiming& step : iterations[i]) {
      if (step.kernel.empty() || !step.timed) continue;
      totals[step.kernel].resize(iterations.size());
      totals[step.kernel][i] += trusts_events ? step.device_seconds : step.wall_seconds;
      if (i == 0) ++launches[step.kernel];
    }
  }
  std::vector<KernelTime> kernels;
  kernels.reserve(totals.size());
  for (const auto& [kernel, seconds] : totals)
    kernels.push_back({kernel, launches[kernel], InterquartileMean(seconds)});
  std::ranges::sort(kernels, std::greater(), &KernelTime::seconds);
  return kernels;
}

}  // namespace clgauge
