#pragma once

#include <cstddef>
#include <cstdint>

namespace clgauge::reference {

// The map from x to multiplier * x + increment, modulo 2^32.
struct Congruence {
  std::uint32_t multiplier = 1;
  std::uint32_t increment = 0;

  constexpr std::uint32_t operator()(std::uint32_t x) const { return x * multiplier + increment; }

  // The one map that does the same as applying this one so many times.
  constexpr Congruence Repeated(std::size_t times) const {
    Congruence all;
    for (std::size_t i = 0; i < times; ++i) all = {all.multiplier * multiplier, (*this)(all.increment)};
    return all;
  }
};

// It passes through all 2^32 values before it repeats one, so a result shows how many steps led to it.
inline constexpr Congruence kRandomStep{1664525, 1013904223};

}  // namespace clgauge::reference
