#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "reference/cache.h"

// All arrays are aligned to a cache line.
namespace clgauge::reference::stream {

inline constexpr std::uint32_t kScrambleFactor = 2654435761;
inline constexpr int kScrambleShift = 13;

// What a write stores at an index.
constexpr std::uint32_t Scramble(std::uint32_t index) {
  return (kScrambleFactor * index) ^ (index << kScrambleShift);
}

// The sum, modulo 2^32, of reading all of `in` that many times.
std::uint32_t TbbRead(std::span<const std::uint32_t> in, std::size_t passes);

void TbbWrite(std::span<std::uint32_t> out, Stores stores);
void TbbCopy(std::span<const float> in, std::span<float> out, Stores stores);

// a = b + scale * c
void TbbTriad(std::span<const float> b, std::span<const float> c, float scale, std::span<float> a,
              Stores stores);

}  // namespace clgauge::reference::stream
