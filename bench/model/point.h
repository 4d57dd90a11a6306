#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "support/serializable.h"

namespace clgauge {

// Kernels index with 32-bit integers, so no size and no buffer goes beyond this.
inline constexpr std::int64_t kLargestIndex = std::numeric_limits<std::int32_t>::max();
inline constexpr std::int64_t kLargestSide = 46340;  // of a square with no more elements than that

// A whole number, a word or, in a user's kernel, a fraction.
class AxisValue {
 public:
  AxisValue() = default;
  template <std::integral Integer>
  AxisValue(Integer number) : value_(static_cast<std::int64_t>(number)) {}
  AxisValue(double number) : value_(number) {}
  AxisValue(const char* word) : value_(word) {}
  AxisValue(std::string word) : value_(std::move(word)) {}

  bool is_word() const { return std::holds_alternative<std::string>(value_); }
  bool is_whole() const { return std::holds_alternative<std::int64_t>(value_); }
  double Number() const;

  // As it stands in a row's name: 0.5 is "0_5", and -1 is "minus_1".
  std::string Text() const;

  bool operator==(const AxisValue&) const = default;

  CLGAUGE_SERIALIZABLE(value_)

 private:
  std::variant<std::int64_t, double, std::string> value_;
};

struct Axis {
  std::string name;
  std::string meaning;             // for `explain`: a phrase, without a full stop
  std::vector<std::string> words;  // all of its values, unless it is a number
  std::int64_t least = 1;          // what --set accepts
  std::int64_t most = kLargestIndex;
  bool takes_fractions = false;
  // The work grows as this power of the value. A family's size axis says so, and the harness then
  // tries smaller values first, to skip a launch that would be too long.
  int growth = 0;
  // It changes how a variant works, and not the problem: as a stride or a group size does.
  bool method_only = false;
  // What the tests run. By default all words; or 1, 3 and 131, moved into the accepted range.
  std::vector<AxisValue> test_values;

  // Throws UsageError, saying what the axis accepts.
  AxisValue Parse(std::string_view text) const;
};

// The values that --set gives each axis, as text. Throws UsageError unless each is AXIS=V[,V...].
using AxisSettings = std::map<std::string, std::vector<std::string>>;
AxisSettings ParseSettings(const std::vector<std::string>& texts);

// A value for each of some axes. Asking for an axis that it lacks throws.
class Point {
 public:
  using Coordinate = std::pair<std::string, AxisValue>;

  Point() = default;
  Point(std::initializer_list<Coordinate> coordinates) : coordinates_(coordinates) {}

  bool Has(std::string_view axis) const;
  const AxisValue& At(std::string_view axis) const;
  std::size_t Size(std::string_view axis) const { return static_cast<std::size_t>(At(axis).Number()); }
  std::string Word(std::string_view axis) const { return At(axis).Text(); }

  // Whether it has the same values on the axes that both have.
  bool Agrees(const Point& other) const;

  // A copy with this axis added or changed.
  Point With(std::string_view axis, const AxisValue& value) const;

  // Whether it has each of the other's axes, at the same value.
  bool Includes(const Point& other) const;

  std::string Text() const;   // "n:1024 mask:3"
  std::string Prose() const;  // "n = 1024, mask = 3"

  auto begin() const { return coordinates_.begin(); }
  auto end() const { return coordinates_.end(); }
  std::size_t size() const { return coordinates_.size(); }

  bool operator==(const Point&) const = default;

  CLGAUGE_SERIALIZABLE(coordinates_)

 private:
  std::vector<Coordinate> coordinates_;
};

using Points = std::vector<Point>;

// Every combination: Grid({{"n", {1024, 4096}}, {"type", {"f32", "f64"}}}) has four points.
struct Sweep {
  std::string axis;
  std::vector<AxisValue> values;
};
Points Grid(const std::vector<Sweep>& sweeps);

Points Union(std::initializer_list<Points> lists);

}  // namespace clgauge
