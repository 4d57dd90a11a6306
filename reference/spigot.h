#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// Digits of pi in groups of four: 3141, 5926, 5358... kernels/spigot.cl explains the algorithm.
namespace clgauge::reference::spigot {

inline constexpr std::int32_t kBase = 10000;
inline constexpr std::int32_t kFirstTerm = 2000;
inline constexpr std::size_t kTermsPerPass = 14;

// By Machin's formula, so that it shares no mistake with a spigot.
std::vector<std::int32_t> Oracle(std::size_t groups);

// Runs the spigot once for each of `first`, which are kFirstTerm for pi. Each run has an equal part of
// `digits`, of at most 200 groups.
void Tbb(std::span<const std::int32_t> first, std::span<std::int32_t> digits);

}  // namespace clgauge::reference::spigot
