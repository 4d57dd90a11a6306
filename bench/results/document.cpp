#include "results/document.h"

#include <cmath>

#include <fmt/core.h>

namespace clgauge::results {

void Fields::Merge(const Fields& other) {
  for (const auto& [key, value] : other) Set(key, value);
}

std::optional<double> Fields::Number(std::string_view key) const {
  const auto found = values_.find(key);
  const double* number = found == values_.end() ? nullptr : std::get_if<double>(&found->second);
  return number != nullptr && std::isfinite(*number) ? std::optional(*number) : std::nullopt;
}

std::string Fields::Text(std::string_view key) const {
  const auto found = values_.find(key);
  if (found == values_.end()) return "";
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, found->second);
}

std::optional<double> SecondsPerUnit(std::string_view time_unit) {
  if (time_unit == "ns") return 1e-9;
  if (time_unit == "us") return 1e-6;
  if (time_unit == "ms") return 1e-3;
  if (time_unit == "s") return 1;
  return std::nullopt;
}

}  // namespace clgauge::results
