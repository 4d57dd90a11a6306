#include "model/point.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "support/errors.h"
#include "support/text.h"

namespace clgauge {

double AxisValue::Number() const {
  const double* fraction = std::get_if<double>(&value_);
  return fraction != nullptr ? *fraction : static_cast<double>(std::get<std::int64_t>(value_));
}

std::string AxisValue::Text() const {
  if (is_word()) return std::get<std::string>(value_);
  std::string text;
  for (const char c : std::visit([](const auto& number) { return fmt::format("{}", number); }, value_)) {
    if (c == '-') {
      text += "minus_";
    } else if (c != '+') {
      text += c == '.' ? '_' : c;
    }
  }
  return text;
}

AxisValue Axis::Parse(std::string_view text) const {
  if (!words.empty()) {
    if (std::ranges::count(words, text) > 0) return std::string(text);
    throw UsageError("{} is one of {}, not '{}'", name, Join(words, ", "), text);
  }
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool whole = std::trunc(number) == number;
  const bool in_range = number >= static_cast<double>(least) && number <= static_cast<double>(most);
  if (error != std::errc() || end != text.data() + text.size() || !in_range || !(whole || takes_fractions)) {
    throw UsageError("{} is a {} from {} to {}, not '{}'", name, takes_fractions ? "number" : "whole number",
                     least, most, text);
  }
  return whole && std::abs(number) < 0x1p63 ? AxisValue(static_cast<std::int64_t>(number))
                                            : AxisValue(number);
}

AxisSettings ParseSettings(const std::vector<std::string>& texts) {
  AxisSettings settings;
  for (const std::string& text : texts) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) throw UsageError("--set {}: write it as AXIS=VALUE[,VALUE...]", text);
    for (const std::string& value : Split(text.substr(equals + 1), ',')) {
      settings[Trim(text.substr(0, equals))].push_back(Trim(value));
    }
  }
  return settings;
}

bool Point::Has(std::string_view axis) const {
  return std::ranges::count(coordinates_, axis, &Coordinate::first) > 0;
}

const AxisValue& Point::At(std::string_view axis) const {
  const auto found = std::ranges::find(coordinates_, axis, &Coordinate::first);
  if (found == coordinates_.end()) throw Error("this point has no axis '{}'", axis);
  return found->second;
}

bool Point::Agrees(const Point& other) const {
  return std::ranges::all_of(
      other, [&](const Coordinate& axis) { return !Has(axis.first) || At(axis.first) == axis.second; });
}

Point Point::With(std::string_view axis, const AxisValue& value) const {
  Point changed = *this;
  const auto found = std::ranges::find(changed.coordinates_, axis, &Coordinate::first);
  if (found == changed.coordinates_.end()) {
    changed.coordinates_.emplace_back(axis, value);
  } else {
    found->second = value;
  }
  return changed;
}

bool Point::Includes(const Point& other) const {
  return std::ranges::all_of(
      other, [this](const Coordinate& one) { return std::ranges::count(coordinates_, one) > 0; });
}

std::string Point::Text() const {
  std::string text;
  for (const auto& [axis, value] : coordinates_)
    text += (text.empty() ? "" : " ") + axis + ':' + value.Text();
  return text;
}

std::string Point::Prose() const {
  std::string text;
  for (const auto& [axis, value] : coordinates_)
    text += (text.empty() ? "" : ", ") + axis + " = " + value.Text();
  return text;
}

Points Grid(const std::vector<Sweep>& sweeps) {
  Points points{Point()};
  for (const Sweep& sweep : sweeps) {
    Points longer;
    for (const Point& point : points) {
      for (const AxisValue& value : sweep.values) longer.push_back(point.With(sweep.axis, value));
    }
    points = std::move(longer);
  }
  return points;
}

Points Union(std::initializer_list<Points> lists) {
  Points points;
  for (const Points& list : lists) points.insert(points.end(), list.begin(), list.end());
  return points;
}

}  // namespace clgauge
