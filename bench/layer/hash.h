#pragma once

#include <cstdint>
#include <string_view>

#include <xxhash.h>

namespace clgauge::layer {

// Without a seed, this is support's Hash().
inline std::uint64_t HashOf(std::string_view bytes, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

inline std::uint64_t Mix(std::uint64_t value, std::uint64_t seed) {
  return XXH3_64bits_withSeed(&value, sizeof value, seed);
}

}  // namespace clgauge::layer
