#include "tracking/history/repeats.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

namespace clgauge::tracking {
namespace {

struct Sighting {
  Shift* change = nullptr;
  const Series* series = nullptr;
  std::size_t after = 0;  // positions among the runs of all series
  std::size_t by = 0;
};

void MarkAmong(std::vector<Sighting>& sightings) {
  std::ranges::stable_sort(sightings, {},
                           [](const Sighting& sighting) { return sighting.by - sighting.after; });
  for (auto sighting = sightings.begin(); sighting != sightings.end(); ++sighting) {
    const std::string& device = sighting->series->device;
    const auto first = std::find_if(sightings.begin(), sighting, [&](const Sighting& other) {
      return !other.change->is_repeat && other.series != sighting->series &&
             std::max(other.after, sighting->after) < std::min(other.by, sighting->by) &&
             std::ranges::count(other.change->also_on, device) == 0;
    });
    if (first == sighting) continue;
    sighting->change->is_repeat = true;
    first->change->also_on.push_back(device);
    if (sighting->change->status == ShiftStatus::kStands) first->change->status = ShiftStatus::kStands;
  }
}

}  // namespace

void MarkRepeats(std::vector<History>& histories) {
  if (histories.size() < 2) return;
  std::map<std::pair<std::string_view, bool>, std::vector<Sighting>> alike;  // by row and direction
  for (History& history : histories) {
    const Series& series = history.series;
    for (ChangePoint& point : history.change_points) {
      for (Shift& change : point.changes) {
        const std::string_view row = change.track ? series.tracks[*change.track].name : std::string_view();
        alike[{row, change.ratio > 1}].push_back({&change, &series,
                                                  series.runs[point.place.last_before].position,
                                                  series.runs[point.place.first_after].position});
      }
    }
  }
  for (auto& [kind, sightings] : alike) MarkAmong(sightings);
}

}  // namespace clgauge::tracking
