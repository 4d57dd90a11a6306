#include "support/units.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include <fmt/format.h>

namespace clgauge {
namespace {

// Divides by thousands, one for each prefix passed over, until three digits are enough.
std::pair<double, std::string_view> Scale(double value, std::span<const std::string_view> prefixes) {
  std::size_t step = 0;
  for (; std::abs(value) >= 999.5 && step + 1 < prefixes.size(); ++step) value /= 1000;
  return {value, prefixes[step]};
}

}  // namespace

std::string FormatNumber(double value) {
  if (value == 0 || !std::isfinite(value)) return fmt::format("{}", value);
  // The factor moves 9.996, which rounds to 10.0, into the decade in which it is printed.
  const int decade = static_cast<int>(std::floor(std::log10(std::abs(value) / 0.9995)));
  if (decade < -5) return fmt::format("{:.2e}", value);
  return fmt::format("{:.{}f}", value, std::max(0, 2 - decade));
}

std::string FormatSeconds(double seconds) {
  static constexpr std::array<std::string_view, 4> kUnits{"ns", "µs", "ms", "s"};
  const auto [value, unit] = Scale(seconds * 1e9, kUnits);
  return fmt::format("{} {}", FormatNumber(value), unit);
}

std::string FormatScaled(double value, std::string_view unit) {
  static constexpr std::array<std::string_view, 7> kPrefixes{"", "k", "M", "G", "T", "P", "E"};
  const auto [scaled, prefix] = Scale(value, kPrefixes);
  const bool unit_is_a_word = !prefix.empty() && !unit.empty() && unit.front() >= 'a';
  return fmt::format("{} {}{}{}", FormatNumber(scaled), prefix, unit_is_a_word ? " " : "", unit);
}

std::string FormatBytes(double bytes) {
  return bytes < 1000 ? fmt::format("{:.0f} B", bytes) : FormatScaled(bytes, "B");
}

std::string FormatRatio(double ratio) { return FormatNumber(ratio) + "×"; }

std::string FormatSpeedup(double speedup) {
  return speedup >= 1 ? FormatRatio(speedup) + " faster" : FormatRatio(1 / speedup) + " slower";
}

std::string DescribeSpeedup(double speedup) {
  return std::max(speedup, 1 / speedup) < kNoticeable ? "about as fast as" : FormatSpeedup(speedup) + " than";
}

std::string FormatPercent(double fraction) {
  const double percent = 100 * fraction;
  if (percent > 0 && percent < 0.05) return "<0.1%";
  return fmt::format("{:.{}f}%", percent, std::abs(percent) < 9.95 ? 1 : 0);
}

}  // namespace clgauge
