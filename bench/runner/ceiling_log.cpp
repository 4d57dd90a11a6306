#include "runner/ceiling_log.h"

#include <algorithm>

#include "support/terminal.h"
#include "support/text.h"

namespace clgauge {

void CeilingLog::AddRates(Measurement& measurement, Worker& worker) {
  if (measurement.error) return;
  for (Demand& demand : measurement.demands) {
    const double rows_rate = demand.amount / measurement.Typical().seconds;
    if (measures_) demand.rate = CurrentRate(demand.ceiling, rows_rate, worker);
    if (!measurement.work.sets_ceiling) continue;
    Note(demand.ceiling, rows_rate);
    if (demand.rate) demand.rate = std::max(*demand.rate, rows_rate);
  }
}

std::optional<double> CeilingLog::CurrentRate(Ceiling ceiling, double rows_rate, Worker& worker) {
  constexpr double kBeaten = 1.1;
  // Other tenants take memory bandwidth from one second to the next; arithmetic changes only with the clock.
  const double fresh_seconds = ceiling.is_memory() ? 0.4 : 4;
  if (run_.machine.device.is_cpu()) ceiling.side = Side::kDevice;
  const auto [found, is_new] = latest_.try_emplace(ceiling);
  Entry& entry = found->second;
  if (!is_new && !entry.rate) return std::nullopt;
  if (is_new || entry.age.Seconds() > fresh_seconds || rows_rate > kBeaten * *entry.rate) {
    const ValueOrError<double> measured = worker.MeasureCeiling(ceiling);
    if (const auto* error = std::get_if<RowError>(&measured)) {
      Warn(fmt::format("the ceiling {} could not be measured: {}", ceiling.Name(), OneLine(error->message)));
      return entry.rate = std::nullopt;
    }
    entry = {.rate = std::get<double>(measured)};
    Note(ceiling, *entry.rate);
  }
  // The machine has slowed since the row ran, so the best that it has shown is nearer the truth.
  return rows_rate > kBeaten * *entry.rate ? run_.ceilings.at(ceiling) : *entry.rate;
}

// On a CPU device, kernels and host code run on the same hardware.
void CeilingLog::Note(Ceiling ceiling, double rate) {
  for (const Side side : {Side::kDevice, Side::kHost}) {
    if (side != ceiling.side && !run_.machine.device.is_cpu()) continue;
    double& best = run_.ceilings[{side, ceiling.resource}];
    best = std::max(best, rate);
  }
}

}  // namespace clgauge
