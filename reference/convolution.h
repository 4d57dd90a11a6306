#pragma once

#include <cstddef>
#include <span>

#include "reference/cache.h"

namespace clgauge::reference::convolution {

inline constexpr std::ptrdiff_t kLargestMask = 15;

// An n x n image with zeros around it, and a mask x mask square of weights, which is not flipped and has the
// pixel that it computes in row and column mask / 2.
struct Filter {
  std::ptrdiff_t n = 0;
  std::ptrdiff_t mask = 0;
  std::span<const float> image;
  std::span<const float> weights;
};

// Computed in doubles, and rounded once at the end.
void Oracle(const Filter& filter, std::span<float> out);

void Serial(const Filter& filter, std::span<float> out);

// `out` is aligned to a cache line.
void Tbb(const Filter& filter, std::span<float> out, Stores stores);

}  // namespace clgauge::reference::convolution
