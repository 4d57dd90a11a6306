#include "model/readings.h"

#include <algorithm>
#include <iterator>

namespace clgauge {

Readings::Readings(const Run& run, std::string_view family) {
  for (const RunRow& row : run.rows) {
    if (row.id.family != family || row.measurements.empty()) continue;
    const Reading reading = run.Read(row);
    if (reading.is_timed()) {
      readings_.push_back(reading);
    } else if (reading.measurement->error->is_skip()) {
      skipped_.insert(row.id.variant);
    }
  }
}

std::vector<Reading> Readings::Series(std::string_view variant, const Point& where) const {
  std::vector<Reading> series;
  std::ranges::copy_if(readings_, std::back_inserter(series), [&](const Reading& reading) {
    return reading.id.variant == variant && reading.id.point.Agrees(where);
  });
  return series;
}

std::optional<Reading> Readings::Last(std::string_view variant, const Point& where) const {
  const std::vector<Reading> series = Series(variant, where);
  return series.empty() ? std::nullopt : std::optional(series.back());
}

std::optional<std::pair<Reading, Reading>> Readings::Pair(std::string_view first, std::string_view second,
                                                          const Point& where) const {
  std::optional<std::pair<Reading, Reading>> last;
  const std::vector<Reading> seconds = Series(second, where);
  for (const Reading& one : Series(first, where)) {
    for (const Reading& other : seconds) {
      if (one.id.point.Agrees(other.id.point)) last = {one, other};
    }
  }
  return last;
}

}  // namespace clgauge
