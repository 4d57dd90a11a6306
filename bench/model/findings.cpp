#include "model/findings.h"

#include <algorithm>

#include <fmt/core.h>

#include "results/keys.h"
#include "results/ratios.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge {
namespace {

namespace key = results::row_key;

bool Agree(const results::RowName& name, const results::RowName::Axes& axes) {
  return std::ranges::all_of(
      axes, [&](const auto& axis) { return name.Value(axis.first).value_or(axis.second) == axis.second; });
}

std::string InParentheses(const std::string& text) { return text.empty() ? "" : fmt::format(" ({})", text); }

std::string WhyNot(double speedup) {
  return speedup > 1 / kNoticeable ? "the change gains nothing on this device"
                                   : "the change does harm on this device";
}

}  // namespace

std::size_t Reading::Size(std::string_view axis) const { return std::stoull(name.Value(axis).value()); }

double Reading::Rate() const { return results::ShownRate(fields).value_or(1 / seconds); }

std::string Reading::RateText() const {
  return results::ShownRate(fields) ? results::ShownRateText(fields) : FormatSeconds(seconds);
}

std::string Reading::Where() const {
  std::vector<std::string> parts;
  parts.reserve(name.axes.size());
  for (const auto& [axis, value] : name.axes) parts.push_back(fmt::format("{} = {}", axis, value));
  return Join(parts, ", ");
}

Readings::Readings(const results::Document& document, std::string_view family)
    : on_cpu_(document.context.Text(results::context_key::kDeviceType) == "cpu") {
  for (const results::Row& row : results::TypicalRows(document.rows)) {
    const std::optional<results::RowName> name = results::RowName::Parse(row.name);
    if (name && name->family == family && row.outcome == results::Outcome::kTimed) {
      readings_.push_back({.name = *name, .seconds = row.real_seconds, .fields = row.fields});
    }
  }
}

std::vector<Reading> Readings::Series(std::string_view variant, const Point& where) const {
  std::vector<Reading> series;
  std::ranges::copy_if(readings_, std::back_inserter(series),
                       [&, axes = where.Texts()](const Reading& reading) {
                         return reading.name.variant == variant && Agree(reading.name, axes);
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
      if (Agree(one.name, other.name.axes)) last = {one, other};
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
    const Reading& most_specific = plain.name.axes.size() > cured.name.axes.size() ? plain : cured;
    return fmt::format("{} is {} {}{}: {}.", cure, DescribeSpeedup(speedup), slow,
                       InParentheses(most_specific.Where()), speedup >= kNoticeable ? why : WhyNot(speedup));
  };
}

Sentence Standing(std::string variant, Point where) {
  return [variant = std::move(variant), where = std::move(where)](const Readings& readings) -> std::string {
    const std::optional<Reading> reading = readings.Last(variant, where);
    if (!reading) return "";
    std::string text =
        fmt::format("{} {} {}{}", variant, results::ShownRate(reading->fields) ? "reaches" : "takes",
                    reading->RateText(), InParentheses(reading->Where()));
    const std::optional<double> fraction = reading->fields.Number(key::kCeilingFraction);
    if (fraction && !reading->fields.Has(key::kMeasuresCeiling)) {
      text += fmt::format(", {} of the ceiling", FormatPercent(*fraction));
    }
    if (const auto speedup = reading->fields.Number(key::kSpeedup)) {
      text += fmt::format(", and is {} tbb", DescribeSpeedup(*speedup));
    }
    return text + '.';
  };
}

}  // namespace clgauge
