#include "analysis/tune/crossover.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "analysis/experiments/gain.h"
#include "analysis/experiments/launches.h"
#include "analysis/tune/variations.h"
#include "description/through_contract.h"

namespace clgauge::analysis {
namespace {

constexpr int kHalvings = 3;         // from one size to the next
constexpr double kClearLoss = 1.15;  // times the original's time
constexpr double kTimerStep = 1e-6;  // a smaller difference may be none
constexpr std::size_t kUntimedStep = 8;

// In the dimension that has most groups. Returns whether there were any to take away.
bool Halve(Launch& launch) {
  const auto group = [&](std::size_t d) { return launch.local.empty() ? 1 : launch.local[d]; };
  std::size_t widest = 0;
  for (std::size_t d = 1; d < launch.global.size(); ++d) {
    if (launch.global[d] / group(d) > launch.global[widest] / group(widest)) widest = d;
  }
  const std::size_t groups = launch.global[widest] / group(widest);
  launch.global[widest] = std::max<std::size_t>(groups / 2, 1) * group(widest);
  return groups > 1;
}

bool Loses(Worker& worker, const Workload& original, const contract::Contract& contract) {
  Workload tuned = original;
  if (ApplyContracts({contract}, worker.device(), tuned) == 0) return false;
  const std::vector<Measurement> both = worker.Sample({original, tuned}, {.count = 3, .seconds = 0.002});
  if (both[0].error || both[1].error) return true;
  return std::ranges::min(TimesOf(both[1])) > kClearLoss * std::ranges::min(TimesOf(both[0])) + kTimerStep;
}

// In work-items. Nothing if the tuned kernel loses at no size.
std::optional<std::size_t> SmallestToGain(Worker& worker, const Workload& original,
                                          const std::function<bool()>& has_time,
                                          const contract::Contract& contract) {
  Workload part = UpToLaunch(original, contract.kernel);
  part.keeps_result = false;
  Launch& launch = *LaunchesOf(part).back();
  for (;;) {
    const std::size_t gaining = Volume(launch.global);
    if (!Halve(launch)) return std::nullopt;
    for (int halving = 1; halving < kHalvings; ++halving) Halve(launch);
    if (!has_time()) return gaining / kUntimedStep;
    if (Loses(worker, part, contract))
      return static_cast<std::size_t>(
          std::sqrt(static_cast<double>(gaining) * static_cast<double>(Volume(launch.global))));
  }
}

}  // namespace

void LeaveSmallLaunches(Worker& worker, const Workload& original, const std::function<bool()>& has_time,
                        contract::Contract& contract) {
  const std::optional<std::size_t> smallest = SmallestToGain(worker, original, has_time, contract);
  if (!smallest || *smallest <= 1) return;
  for (contract::Tier& tier : contract.tiers)
    tier.terms.Require(contract::AtMost{static_cast<std::int64_t>(*smallest), contract::WorkItems()});
}

}  // namespace clgauge::analysis
