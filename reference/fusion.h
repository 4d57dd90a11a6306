#pragma once

#include <algorithm>
#include <span>

#include "reference/cache.h"

namespace clgauge::reference::fusion {

inline constexpr float kFactor = 1.75F;
inline constexpr float kOffset = 0.375F;

// Scales, shifts, rectifies and squares.
template <typename Real>
constexpr Real Steps(Real x) {
  const Real rectified = std::max<Real>(kFactor * x + kOffset, 0);
  return rectified * rectified;
}

// Both arrays are aligned to a cache line.
void Tbb(std::span<const float> in, std::span<float> out, Stores stores);

}  // namespace clgauge::reference::fusion
