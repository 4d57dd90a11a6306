#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "source/facts.h"

// What the ablations and their callers agree on.
namespace clgauge::source {

// The name of a request's parameter that chooses one access.
inline std::string SiteKey(const Line& line, std::string_view text) {
  return fmt::format("{}:{}: {}", line.file, line.number, text);
}

// Whether a built-in function takes many times as long as a multiplication.
inline bool IsCostly(std::string_view built_in) {
  constexpr auto kCostly = std::to_array<std::string_view>(
      {"acos",  "acosh", "asin",  "asinh", "atan",      "atan2", "atanh", "cbrt",  "cos",   "cosh",
       "cospi", "erf",   "erfc",  "exp",   "exp10",     "exp2",  "expm1", "fmod",  "hypot", "lgamma",
       "log",   "log10", "log1p", "log2",  "pow",       "powr",  "rsqrt", "sin",   "sinh",  "sinpi",
       "sqrt",  "tan",   "tanh",  "tanpi", "remainder", "pown",  "rootn", "tgamma"});
  return std::ranges::count(kCostly, built_in) > 0;
}

}  // namespace clgauge::source
