#include "measure/forecast.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "execute/prepared_case.h"
#include "opencl/event_clock.h"
#include "support/units.h"

namespace clgauge {
namespace {

constexpr double kRunsInATimeout = 3;  // room for the checks, and for a forecast that falls short
constexpr double kFirstShare = 1.0 / 32768;
constexpr double kLargestGrowth = 8;

struct SmallerRow {
  PlannedRow row;
  double share = 0;  // of the whole row's work
};

// The row with about that share of its work. Nothing if it cannot be made smaller.
std::optional<SmallerRow> Shrink(const PlannedRow& row, double share) {
  constexpr double kSmallestSize = 16;
  const auto axis = std::ranges::find_if(
      row.family->axes, [&](const Axis& one) { return one.growth > 0 && row.point.Has(one.name); });
  if (axis == row.family->axes.end()) return std::nullopt;
  const double full_size = row.point.At(axis->name).Number();
  const double size = std::max({kSmallestSize, static_cast<double>(axis->least),
                                std::ceil(full_size * std::pow(share, 1.0 / axis->growth))});
  if (size >= full_size) return std::nullopt;
  return SmallerRow{{*row.family, *row.variant, row.point.With(axis->name, static_cast<std::int64_t>(size))},
                    std::pow(size / full_size, axis->growth)};
}

// What a smaller row took.
struct Rehearsal {
  double share = 0;  // of the row's work
  double longest_step_seconds = 0;
  double iteration_seconds = 0;
};

// The best of a few runs, since the first ones may compile, or wake the device.
Rehearsal Rehearse(DeviceContext& context, Case described, double share) {
  constexpr int kRuns = 3;
  constexpr double kNever = std::numeric_limits<double>::infinity();
  described.method.scope = Scope::kSteps;
  Instance instance(described.problem);
  PreparedCase prepared(context, described, instance);
  Rehearsal best{share, kNever, kNever};
  for (int run = 0; run < kRuns; ++run) {
    double longest = 0;
    double total = 0;
    for (const StepTiming& step : prepared.RunOneByOne()) {
      // The wall clock has the cost of a launch in it, which a forecast would count many times over. An
      // event that claims far less than that leaves is not believed.
      constexpr double kDearestLaunch = 1e-4;
      const bool is_plausible = opencl::IsPlausible(step.device_seconds, step.wall_seconds);
      longest = std::max({longest, is_plausible ? step.device_seconds : step.wall_seconds,
                          step.wall_seconds - kDearestLaunch});
      total += step.wall_seconds;
    }
    best.longest_step_seconds = std::min(best.longest_step_seconds, longest);
    best.iteration_seconds = std::min(best.iteration_seconds, total);
  }
  return best;
}

// The slope between two sizes leaves out the fixed costs.
double AtFullSize(const Rehearsal& smaller, const Rehearsal& larger, double Rehearsal::*seconds) {
  const double slope = (larger.*seconds - smaller.*seconds) / (larger.share - smaller.share);
  return larger.*seconds + std::max(slope, 0.0) * (1 - larger.share);
}

struct Limits {
  // 1 at whichever limit is nearer.
  double Load(double longest_step, double iteration) const {
    return std::max(has_watchdog ? longest_step / kLongestGpuLaunch : 0,
                    iteration * kRunsInATimeout / timeout_seconds);
  }

  void Require(double longest_step, double iteration, double most_load) const {
    if (Load(longest_step, 0) > most_load) {
      throw Unsupported("too long for one launch: about {}, and a GPU may be reset after {}",
                        FormatSeconds(longest_step), FormatSeconds(kLongestGpuLaunch));
    }
    if (Load(0, iteration) > most_load) {
      throw Unsupported("too long: about {} an iteration, which needs --timeout {:.0f}",
                        FormatSeconds(iteration), std::ceil(2 * kRunsInATimeout * iteration));
    }
  }

  bool has_watchdog = false;
  double timeout_seconds = 0;
};

}  // namespace

void RequireShortEnough(DeviceContext& context, const PlannedRow& row, const Device& device, bool is_on_host,
                        double timeout_seconds) {
  const bool has_watchdog = !is_on_host && device.type == DeviceType::kGpu;
  if (row.has_default_point && !has_watchdog) return;

  const Limits limits{has_watchdog, timeout_seconds};
  Rehearsal previous;
  double previous_load = 0;
  for (double share = kFirstShare; const std::optional<SmallerRow> smaller = Shrink(row, share);) {
    const Rehearsal rehearsal = Rehearse(context, smaller->row.Describe(device), smaller->share);
    const double load = limits.Load(rehearsal.longest_step_seconds, rehearsal.iteration_seconds);
    if (load < rehearsal.share) return;  // short enough even if none of that was a fixed cost

    // Only a time that is long, and has grown with the size, foretells anything. Until then the size grows by
    // as much as is sure to stay within the limits.
    const double growth = std::min(kLargestGrowth, 0.8 / load);
    const bool is_telling = previous.share > 0 && load > 1 / (8 * kLargestGrowth) && load > 2 * previous_load;
    if (is_telling || growth < 1.25) {
      // A forecast from far below counts only when it is far over.
      const bool is_near = rehearsal.share * kLargestGrowth >= 1 || growth < 1.25;
      limits.Require(AtFullSize(previous, rehearsal, &Rehearsal::longest_step_seconds),
                     AtFullSize(previous, rehearsal, &Rehearsal::iteration_seconds), is_near ? 1 : 4);
      if (is_near) return;
    }
    previous = rehearsal;
    previous_load = load;
    share = rehearsal.share * growth;
  }
}

std::vector<PlannedRow> FirstRehearsals(const PlannedRow& row) {
  std::vector<PlannedRow> rows;
  for (const double share : {kFirstShare, kFirstShare * kLargestGrowth}) {
    if (const std::optional<SmallerRow> smaller = Shrink(row, share)) rows.push_back(smaller->row);
  }
  return rows;
}

}  // namespace clgauge
