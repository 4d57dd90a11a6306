#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clgauge::results {

// family/variant/axis:value/.../manual_time
struct RowName {
  using Axes = std::vector<std::pair<std::string, std::string>>;

  std::string family;
  std::string variant;
  Axes axes;

  // Nothing for a name of another form, such as most of other projects'.
  static std::optional<RowName> Parse(std::string_view name);

  std::string Text() const;
  std::optional<std::string> Value(std::string_view axis) const;
};

}  // namespace clgauge::results
