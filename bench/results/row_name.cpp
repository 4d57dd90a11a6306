#include "results/row_name.h"

#include <algorithm>

#include <fmt/format.h>

#include "support/text.h"

namespace clgauge::results {
namespace {

constexpr std::string_view kRowNameSuffix = "/manual_time";

}  // namespace

std::optional<RowName> RowName::Parse(std::string_view name) {
  if (!name.ends_with(kRowNameSuffix)) return std::nullopt;
  name.remove_suffix(kRowNameSuffix.size());
  const std::vector<std::string> parts = Split(name, '/');
  if (parts.size() < 2 || parts[1].find(':') != std::string::npos) return std::nullopt;
  RowName parsed{.family = parts[0], .variant = parts[1]};
  for (auto part = parts.begin() + 2; part != parts.end(); ++part) {
    const std::size_t colon = part->find(':');
    if (colon == std::string::npos) return std::nullopt;
    parsed.axes.emplace_back(part->substr(0, colon), part->substr(colon + 1));
  }
  return parsed;
}

std::string RowName::Text() const {
  std::string text = family + '/' + variant;
  for (const auto& [axis, value] : axes) text += fmt::format("/{}:{}", axis, value);
  return text.append(kRowNameSuffix);
}

std::optional<std::string> RowName::Value(std::string_view axis) const {
  const auto found = std::ranges::find(axes, axis, &Axes::value_type::first);
  return found == axes.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace clgauge::results
