#include "measure/forecast.h"

#include <algorithm>
#include <cmath>

#include "execute/prepared_case.h"
#include "support/units.h"

namespace clgauge {
namespace {

constexpr double kLongestGpuLaunch = 0.5;  // the strictest watchdog, i915's, allows 0.64 s
constexpr double kRunsInARow = 3;          // at the least: one to verify, one to time, and the checks

struct Probe {
  double share = 0;  // of the row's work
  double seconds = 0;
};

double SecondsAt(DeviceContext& context, const PlannedRow& row) {
  const Case described = row.Describe(context.device());
  Instance instance(described.problem);
  PreparedCase trial(context, described, instance);
  const double first = trial.Run().wall_seconds;
  return std::min(first, trial.Run().wall_seconds);
}

}  // namespace

void RequireShortEnough(DeviceContext& context, const PlannedRow& row, const Method& method,
                        double timeout_seconds) {
  const auto launches = static_cast<double>(method.Launches().size());
  const bool has_watchdog = launches > 0 && context.device().type == DeviceType::kGpu;
  const auto axis = std::ranges::find_if(
      row.family->axes, [&](const Axis& axis) { return axis.growth > 0 && row.point.Has(axis.name); });
  if (axis == row.family->axes.end() || method.TakesNewProcess() || (row.has_default_point && !has_watchdog))
    return;

  const double row_limit = timeout_seconds / kRunsInARow;
  const double limit = has_watchdog ? std::min(kLongestGpuLaunch * launches, row_limit) : row_limit;
  const double size = row.point.At(axis->name).Number();
  Probe previous;
  double forecast = 0;
  for (const double shrink : {32768, 4096, 512, 64, 8}) {
    constexpr double kSmallestTelling = 16;
    const double smaller = std::floor(size / std::pow(shrink, 1.0 / axis->growth));
    if (smaller < std::max(kSmallestTelling, static_cast<double>(axis->least))) continue;
    const Point point = row.point.With(axis->name, static_cast<std::int64_t>(smaller));
    const Probe probe{std::pow(smaller / size, axis->growth),
                      SecondsAt(context, PlannedRow(*row.family, *row.variant, point))};
    if (probe.seconds / probe.share < limit) return;
    // That counted fixed costs many times over. The slope between two sizes does not.
    const double slope = (probe.seconds - previous.seconds) / (probe.share - previous.share);
    forecast = probe.seconds + slope * (1 - probe.share);
    previous = probe;
    if (8 * probe.seconds > limit) break;  // the next size might be too long itself
  }
  if (forecast <= limit) return;
  if (limit < row_limit) {
    throw Unsupported("too long for one launch: about {}, and a GPU may be reset after {}",
                      FormatSeconds(forecast / launches), FormatSeconds(kLongestGpuLaunch));
  }
  throw Unsupported("too long: about {} an iteration, which needs --timeout {:.0f}", FormatSeconds(forecast),
                    std::ceil(2 * kRunsInARow * forecast));
}

}  // namespace clgauge
