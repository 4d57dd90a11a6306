#include "results/document.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace clgauge::results {
namespace {

constexpr auto kKeyOf = [](const Fields::Members::value_type& member) -> std::string_view {
  return member.first;
};

}  // namespace

Fields::Fields(Members members) : members_(std::move(members)) {
  if (!std::ranges::is_sorted(members_, {}, kKeyOf)) std::ranges::stable_sort(members_, {}, kKeyOf);
  members_.erase(std::ranges::unique(members_, {}, kKeyOf).begin(), members_.end());
}

void Fields::Set(std::string_view key, Value value) {
  const auto place = std::ranges::lower_bound(members_, key, {}, kKeyOf);
  if (place != members_.end() && place->first == key) {
    place->second = std::move(value);
  } else {
    members_.emplace(place, key, std::move(value));
  }
}

void Fields::Erase(std::string_view key) {
  if (const auto found = Find(key); found != end()) members_.erase(found);
}

void Fields::Merge(const Fields& other) {
  for (const auto& [key, value] : other) Set(key, value);
}

std::optional<double> Fields::Number(std::string_view key) const {
  const auto found = Find(key);
  const double* number = found == end() ? nullptr : std::get_if<double>(&found->second);
  return number != nullptr && std::isfinite(*number) ? std::optional(*number) : std::nullopt;
}

std::string Fields::Text(std::string_view key) const {
  const auto found = Find(key);
  if (found == end()) return "";
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, found->second);
}

Fields::Members::const_iterator Fields::Find(std::string_view key) const {
  const auto place = std::ranges::lower_bound(members_, key, {}, kKeyOf);
  return place != end() && place->first == key ? place : end();
}

std::optional<double> SecondsPerUnit(std::string_view time_unit) {
  if (time_unit == "ns") return 1e-9;
  if (time_unit == "us") return 1e-6;
  if (time_unit == "ms") return 1e-3;
  if (time_unit == "s") return 1;
  return std::nullopt;
}

}  // namespace clgauge::results
