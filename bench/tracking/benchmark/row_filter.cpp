#include "tracking/benchmark/row_filter.h"

#include <string_view>

namespace clgauge::tracking {
namespace {

constexpr std::string_view kFlag = "--benchmark_filter=";

// std::regex compiles by recursion, a level for each character, and allows 100,000 states.
constexpr std::size_t kLongestFlag = 20'000;

// POSIX leaves a backslash before any other character undefined, and std::regex refuses it.
constexpr std::string_view kSpecial = R"(.[\()*+?{|^$)";

}  // namespace

std::optional<std::string> FilterFlag(const std::vector<std::string>& rows) {
  if (rows.empty()) return std::nullopt;
  std::string flag = std::string(kFlag) + "^(";
  for (const std::string& row : rows) {
    for (const char c : row) {
      if (kSpecial.find(c) != std::string_view::npos) flag += '\\';
      flag += c;
    }
    flag += &row == &rows.back() ? ")$" : "|";
    if (flag.size() > kLongestFlag) return std::nullopt;
  }
  return flag;
}

std::vector<std::string> WithOnlyRows(std::vector<std::string> flags, const std::vector<std::string>& rows) {
  if (std::optional<std::string> filter = FilterFlag(rows)) {
    std::erase_if(flags, [](const std::string& flag) { return flag.starts_with(kFlag); });
    flags.push_back(std::move(*filter));
  }
  return flags;
}

}  // namespace clgauge::tracking
