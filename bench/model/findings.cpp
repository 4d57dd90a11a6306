#include "model/findings.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/text.h"
#include "support/units.h"

namespace clgauge {
namespace {

bool Agree(const Point& point, const Point& where) {
  return std::ranges::all_of(
      where, [&](const auto& axis) { return !point.Has(axis.first) || point.At(axis.first) == axis.second; });
}

std::string InParentheses(const std::string& text) { return text.empty() ? "" : fmt::format(" ({})", text); }

std::string WhyNot(double speedup) {
  return speedup > 1 / kNoticeable ? "the change gains nothing on this device"
                                   : "the change does harm on this device";
}

}  // namespace

Readings::Readings(const Run& run, std::string_view family)
    : readings_(run.Readings()), on_cpu_(run.machine.device.is_cpu()) {
  std::erase_if(readings_,
                [&](const Reading& reading) { return reading.id.family != family || !reading.is_timed(); });
}

std::vector<Reading> Readings::Series(std::string_view variant, const Point& where) const {
  std::vector<Reading> series;
  std::ranges::copy_if(readings_, std::back_inserter(series), [&](const Reading& reading) {
    return reading.id.variant == variant && Agree(reading.id.point, where);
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
      if (Agree(one.id.point, other.id.point)) last = {one, other};
    }
  }
  return last;
}

std::string DescribeSpeedup(double speedup) {
  if (speedup >= kNoticeable) return FormatRatio(speedup) + " as fast as";
  if (speedup <= 1 / kNoticeable) return FormatRatio(1 / speedup) + " slower than";
  return "about as fast as";
}

Sentence Contrast(std::string cure, std::string slow, std::string why, Point where) {
  return [cure = std::move(cure), slow = std::move(slow), why = std::move(why),
          where = std::move(where)](const Readings& readings) -> std::string {
    const auto pair = readings.Pair(cure, slow, where);
    if (!pair) return "";
    const auto& [cured, plain] = *pair;
    const double speedup = plain.seconds / cured.seconds;
    const Reading& most_specific = plain.id.point.size() > cured.id.point.size() ? plain : cured;
    return fmt::format("{} is {} {}{}: {}.", cure, DescribeSpeedup(speedup), slow,
                       InParentheses(most_specific.Where()), speedup >= kNoticeable ? why : WhyNot(speedup));
  };
}

Sentence Standing(std::string variant, Point where) {
  return [variant = std::move(variant), where = std::move(where)](const Readings& readings) -> std::string {
    const std::optional<Reading> reading = readings.Last(variant, where);
    if (!reading) return "";
    std::string text = fmt::format("{} {} {}{}", variant, reading->has_rate() ? "reaches" : "takes",
                                   reading->RateText(), InParentheses(reading->Where()));
    const std::optional<double> fraction = reading->ceiling_fraction;
    if (fraction && !reading->measurement->work.sets_ceiling) {
      text += fmt::format(", {} of the ceiling", FormatPercent(*fraction));
    }
    if (const auto speedup = reading->speedup) {
      text += fmt::format(", and is {} tbb", DescribeSpeedup(*speedup));
    }
    return text + '.';
  };
}

}  // namespace clgauge
