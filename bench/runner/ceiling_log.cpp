#include "runner/ceiling_log.h"

#include <algorithm>
#include <map>
#include <vector>

namespace clgauge {
namespace {

// On a CPU device, kernels and host code run on the same hardware.
void Raise(std::map<Ceiling, double>& best, Ceiling ceiling, double rate, const Device& device) {
  for (const Side side : {Side::kDevice, Side::kHost}) {
    if (side != ceiling.side && !device.is_cpu()) continue;
    double& known = best[{side, ceiling.resource}];
    known = std::max(known, rate);
  }
}

// The measured ones, of this problem's rows in this process.
std::vector<Demand*> DemandsBeside(Run& run, const RunRow& row) {
  const std::size_t process = row.measurements.size() - 1;
  std::vector<Demand*> demands;
  for (std::size_t i = row.problem; i < run.rows.size() && run.rows[i].problem == row.problem; ++i) {
    if (run.rows[i].measurements.size() <= process) continue;
    for (Demand& demand : run.rows[i].measurements[process].demands) {
      if (demand.rate && demand.is_steady) demands.push_back(&demand);
    }
  }
  return demands;
}

}  // namespace

std::set<Ceiling> AllCeilings() {
  using enum Resource;
  std::set<Ceiling> all;
  for (const Resource resource : {kRead, kWrite, kCopy, kTriad, kF32, kF64})
    all.insert({{Side::kDevice, resource}, {Side::kHost, resource}});
  return all;
}

void NoteCeilings(Run& run, std::size_t row) {
  constexpr double kBeaten = 1.1;
  constexpr double kLeastOfBest = 0.8;
  const Device& device = run.machine.device;
  Measurement& measurement = run.rows[row].measurements.back();
  if (measurement.error) return;
  for (Demand& demand : measurement.demands) {
    const double rows_rate = demand.amount / measurement.Typical().seconds;
    if (measurement.work.sets_ceiling) Raise(run.ceilings, demand.ceiling, rows_rate, device);
    if (!demand.rate) continue;
    Raise(run.ceilings, demand.ceiling, *demand.rate, device);
    // Where the run's best explains the row, the ceiling has met worse moments than the row did.
    if (rows_rate > kBeaten * *demand.rate && rows_rate <= kBeaten * run.ceilings.at(demand.ceiling))
      demand.is_steady = false;
  }

  const std::vector<Demand*> beside = DemandsBeside(run, run.rows[row]);
  std::map<Ceiling, double> best;
  for (const Demand* demand : beside) Raise(best, demand->ceiling, *demand->rate, device);
  for (Demand* demand : beside) demand->is_steady = *demand->rate >= kLeastOfBest * best.at(demand->ceiling);
}

}  // namespace clgauge
