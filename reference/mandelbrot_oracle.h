#pragma once

#include <cstdint>
#include <vector>

#include "reference/mandelbrot.h"

namespace clgauge::reference::mandelbrot {

// The counts that are right for one pixel, both ends included.
struct CountRange {
  std::uint8_t fewest = 0;
  std::uint8_t most = 0;
};

// At the edge of the set the orbit is chaotic, so two right programs that round differently disagree there.
// Allowing some share of wrong pixels would let real faults through. Instead each orbit is followed together
// with a bound on how far any arithmetic in Real, fused or not, can have strayed from it. A count is wrong
// exactly when rounding cannot explain it, and over 98% of the pixels have only one right count.
template <typename Real>
std::vector<CountRange> Oracle(const View<Real>& view);

}  // namespace clgauge::reference::mandelbrot
