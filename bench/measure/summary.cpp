#include "measure/summary.h"

#include <algorithm>
#include <array>

#include "measure/cold_start.h"
#include "opencl/event_clock.h"
#include "results/keys.h"
#include "stats/sample.h"

namespace clgauge {
namespace {

namespace key = results::row_key;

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

void AddRates(const Work& work, results::Row& row) {
  // In the order of the enum Rate.
  const std::array<std::pair<std::string_view, double>, 3> counts{{{key::kBytesPerSecond, work.bytes},
                                                                   {key::kFlopsPerSecond, work.flops},
                                                                   {key::kItemsPerSecond, work.items}}};
  if (work.shown)
    row.fields.Set(key::kRate, std::string(counts.at(static_cast<std::size_t>(*work.shown)).first));
  for (const auto& [field, count] : counts) {
    if (count <= 0) continue;
    row.fields.Set(field, count / row.real_seconds);
    if (!row.fields.Has(key::kRate)) row.fields.Set(key::kRate, std::string(field));
  }
}

}  // namespace

results::Row Summarize(const std::vector<Timing>& iterations, const Work& work, bool trust_events) {
  const bool by_events = trust_events && EventsArePlausible(iterations);
  const std::vector<double> walls = Each(iterations, &Timing::wall_seconds);
  const std::vector<double> middle = MiddleHalf(
      by_events ? Each(iterations, [](const Timing& timing) { return *timing.device_seconds; }) : walls);
  constexpr double kOneTick = 1e-9;  // so that no rate is infinite
  results::Row row{.real_seconds = std::max(Mean(middle), kOneTick),
                   .cpu_seconds = Mean(Each(iterations, &Timing::cpu_seconds))};
  row.fields.Set(key::kIterations, static_cast<double>(iterations.size()));
  row.fields.Set(key::kClock, std::string(by_events ? "device" : "wall"));
  row.fields.Set(key::kWallSeconds, InterquartileMean(walls));
  if (middle.size() > 1) row.fields.Set(key::kSpread, (middle.back() - middle.front()) / row.real_seconds);
  if (row.cpu_seconds > 0) row.fields.Set(key::kBusyCores, row.cpu_seconds / Mean(walls));
  for (const auto& phase : iterations.front().phases) {
    const auto seconds = [&](const Timing& timing) { return timing.phases.at(phase.first); };
    row.fields.Set(PhaseKey(phase.first), InterquartileMean(Each(iterations, seconds)));
  }
  AddRates(work, row);
  return row;
}

}  // namespace clgauge
