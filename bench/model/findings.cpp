#include "model/findings.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

namespace clgauge {

bool Technique::AppliesTo(const Device& device) const {
  if (on == Devices::kCpus || on == Devices::kGpus) return device.is_cpu() == (on == Devices::kCpus);
  return on == Devices::kAll || device.shares_host_memory == (on == Devices::kWithHostMemory);
}

Figure Figure::RateOf(const Reading& reading) {
  const Work& work = reading.measurement->work;
  return {static_cast<Unit>(work.Shown().value()), reading.Rate(), work.item_name};
}

FactFinder Standing(std::string variant, Point where) {
  return [variant = std::move(variant),
          where = std::move(where)](const Readings& readings) -> std::optional<Fact> {
    const std::optional<Reading> reading = readings.Last(variant, where);
    if (!reading) return std::nullopt;
    Fact fact{"standing",
              fmt::format("At {}, {} reaches {{rate}}", reading->id.point.Prose(), variant),
              {{"rate", Figure::RateOf(*reading)}}};
    if (reading->ceiling_fraction) {
      fact.wording += ", {share} of the ceiling";
      fact.figures["share"] = Figure::Share(*reading->ceiling_fraction);
    }
    if (reading->speedup) {
      fact.wording += ", and is {speedup} tbb";
      fact.figures["speedup"] = {Figure::Unit::kSpeedup, *reading->speedup};
    }
    fact.wording += '.';
    return fact;
  };
}

FactFinder Versus(std::string variant, std::string other, Point where) {
  return [variant = std::move(variant), other = std::move(other),
          where = std::move(where)](const Readings& readings) -> std::optional<Fact> {
    const auto pair = readings.Pair(variant, other, where);
    if (!pair) return std::nullopt;
    return Fact{fmt::format("{}_versus_{}", variant, other),
                fmt::format("At {}, {} is {{speedup}} {}.", pair->first.id.point.Prose(), variant, other),
                {{"speedup", Figure::Speedup(pair->first, pair->second)}}};
  };
}

std::vector<Lesson> RankLessons(const std::vector<FamilyFindings>& findings) {
  std::vector<Lesson> all;
  for (const FamilyFindings& family : findings)
    all.insert(all.end(), family.lessons.begin(), family.lessons.end());
  std::ranges::stable_sort(all, std::greater(), &Lesson::gain);
  std::vector<Lesson> ranked;
  std::set<std::string> ids;
  for (const Lesson& lesson : all) {
    if (lesson.gain >= kNoticeable && ids.insert(lesson.id).second) ranked.push_back(lesson);
  }
  return ranked;
}

}  // namespace clgauge
