#include "model/run.h"

#include <algorithm>
#include <array>

#include "stats/sample.h"
#include "support/units.h"

namespace clgauge {

std::string RowId::Name() const {
  std::string name = family + '/' + variant;
  for (const auto& [axis, value] : point) name += '/' + axis + ':' + value.Text();
  return name + "/manual_time";
}

double Reading::Rate() const {
  const Work& work = measurement->work;
  return (has_rate() ? work.Count(*work.Shown()) : 1) / seconds;
}

std::string Reading::RateText() const {
  if (!has_rate()) return FormatSeconds(seconds);
  const Work& work = measurement->work;
  const std::array<std::string, 3> units{"B", "FLOP", work.item_name};
  return FormatScaled(Rate(), units.at(static_cast<std::size_t>(*work.Shown())) + "/s");
}

const Reading* Fastest(const std::vector<Reading>& readings) {
  if (std::ranges::count_if(readings, &Reading::is_timed) < 2) return nullptr;
  return &*std::ranges::min_element(
      readings, {}, [](const Reading& one) { return std::pair(!one.is_timed(), one.seconds); });
}

std::optional<double> Run::CeilingFraction(const Measurement& measurement, double seconds) const {
  std::optional<double> largest;
  for (const Demand& demand : measurement.demands) {
    if (!demand.is_steady || (!demand.rate && !ceilings.contains(demand.ceiling))) return std::nullopt;
    const double rate = demand.rate ? *demand.rate : ceilings.at(demand.ceiling);
    largest = std::max(largest.value_or(0), demand.amount / seconds / rate);
  }
  return largest;
}

std::optional<double> Run::Speedup(const RunRow& row, std::size_t process, double seconds) const {
  if (!row.baseline) return std::nullopt;
  const std::vector<Measurement>& baselines = rows[*row.baseline].measurements;
  if (process >= baselines.size() || baselines[process].error) return std::nullopt;
  return baselines[process].Typical().seconds / seconds;
}

Reading Run::Read(const RunRow& row) const {
  std::vector<std::size_t> processes;
  std::vector<double> seconds;
  for (std::size_t process = 0; process < row.measurements.size(); ++process) {
    const Measurement& measurement = row.measurements[process];
    if (measurement.error && !measurement.error->is_skip())
      return {.id = row.id, .measurement = &measurement};
    if (measurement.error) continue;
    processes.push_back(process);
    seconds.push_back(measurement.Typical().seconds);
  }
  if (processes.empty()) return {.id = row.id, .measurement = &row.measurements.at(0)};
  const Measurement& typical = row.measurements[processes[MedianIndex(seconds)]];
  const Repetition& repetition = typical.Typical();
  Reading reading{.id = row.id,
                  .measurement = &typical,
                  .repetition = repetition,
                  .seconds = repetition.seconds,
                  .ceiling_fraction = CeilingFraction(typical, repetition.seconds)};
  if (!row.baseline || rows[*row.baseline].measurements.empty()) return reading;
  // Of the two typical times, since those are shown beside it.
  const Reading baseline = Read(rows[*row.baseline]);
  if (baseline.is_timed()) reading.speedup = baseline.seconds / reading.seconds;
  return reading;
}

std::vector<Reading> Run::Readings() const {
  std::vector<Reading> readings;
  for (const RunRow& row : rows) {
    if (!row.measurements.empty()) readings.push_back(Read(row));
  }
  return readings;
}

}  // namespace clgauge
