#include "measure/ceilings.h"

#include <algorithm>
#include <optional>

#include "execute/attempt.h"
#include "model/machine.h"
#include "support/stopwatch.h"

namespace clgauge {
namespace {

bool IsBeyondCaches(const Problem& problem, const Device& device) {
  std::size_t bytes = 0;
  for (const Buffer& buffer : problem.buffers) bytes += buffer.view ? 0 : buffer.bytes();
  return bytes >= BeyondCacheBytes(device);
}

std::pair<PlannedRow, Demand> RowThatSets(Ceiling ceiling, const std::vector<Family>& families,
                                          const Device& device) {
  const Selection selection{.filter = ceiling.side == Side::kHost ? "/tbb/" : "/tuned/"};
  for (const PlannedRow& row : PlanRows(families, device, selection)) {
    const Work work = row.DescribeProblem(device).work;
    const auto resource =
        work.traffic ? ResourceOf(*work.traffic) : ResourceOf(work.precision.value_or(Precision::kF32));
    if (!work.sets_ceiling || resource != ceiling.resource) continue;
    for (const Demand& demand : DemandsOf(row.Describe(device), device, false)) {
      if (demand.ceiling == ceiling) return {row, demand};
    }
  }
  throw Unsupported("the device has too little memory for arrays beyond its caches");
}

}  // namespace

std::vector<Demand> DemandsOf(const Case& described, const Device& device, bool flushes_cache) {
  const auto& [problem, method] = described;
  const Work& work = problem.work;
  std::vector<Demand> demands;
  if (!method.has_ceiling || method.scope != Scope::kSteps) return demands;
  const Side side = method.IsOnHost() ? Side::kHost : Side::kDevice;
  // The suite's small problems pass over their data many times in an iteration.
  const bool starts_cold = flushes_cache && !work.sets_ceiling;
  if (work.traffic && (starts_cold || IsBeyondCaches(problem, method.IsOnHost() ? HostAsDevice() : device))) {
    demands.push_back({{side, ResourceOf(*work.traffic)}, method.traffic_bytes.value_or(work.bytes)});
  }
  if (work.precision) demands.push_back({{side, ResourceOf(*work.precision)}, work.flops});
  return demands;
}

double CeilingMeter::Measure(Ceiling ceiling) {
  // One memory ceiling's arrays are enough to hold.
  prepared_.remove_if([&](const Reference& reference) {
    const Ceiling held = reference.demand.ceiling;
    return ceiling.is_memory() && held.is_memory() && held.resource != ceiling.resource;
  });
  if (!context_.device_context.device().is_cpu()) return MeasureOneSide(ceiling);

  // Kernels and host code share this hardware, so the better of the two shows what it can do.
  double best = MeasureOneSide({Side::kHost, ceiling.resource});
  AttemptRecoverable([&] { best = std::max(best, MeasureOneSide({Side::kDevice, ceiling.resource})); });
  return best;
}

double CeilingMeter::MeasureOneSide(Ceiling ceiling) {
  constexpr int kLeastIterations = 3;
  constexpr double kLeastSeconds = 0.01;
  // Held here until it has passed, so that one that fails is not kept.
  std::list<Reference> held;
  const auto found = std::ranges::find(prepared_, ceiling,
                                       [](const Reference& reference) { return reference.demand.ceiling; });
  const bool is_new = found == prepared_.end();
  if (is_new) {
    const auto [row, demand] = RowThatSets(ceiling, families_, context_.device_context.device());
    held.emplace_back(context_, row, demand);
  } else {
    held.splice(held.end(), prepared_, found);
  }
  Sampler& sampler = held.front().sampler;
  const Stopwatch stopwatch;
  for (int i = 0; i < kLeastIterations || stopwatch.Seconds() < kLeastSeconds; ++i) sampler.Iterate();
  const double rate = held.front().demand.amount / sampler.EndRepetition().seconds;
  if (is_new) sampler.Finish();
  prepared_.splice(prepared_.end(), held);
  return rate;
}

}  // namespace clgauge
