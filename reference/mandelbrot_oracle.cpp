#include "reference/mandelbrot_oracle.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "reference/parallel.h"

namespace clgauge::reference::mandelbrot {
namespace {

static_assert(kSteps <= std::numeric_limits<std::uint8_t>::max());

// `roundoff` is the sum of the unit roundoffs of the judged arithmetic and of this function's.
CountRange PossibleCounts(double cx, double cy, double roundoff) {
  std::uint8_t fewest = kSteps;
  double x = 0;
  double y = 0;
  double stray = 0;  // every right orbit is within this distance of (x, y)
  for (std::uint8_t count = 0; count < kSteps; ++count) {
    const double radius = std::sqrt(x * x + y * y);
    const double farthest = radius + stray;
    if (farthest > 2) fewest = std::min(fewest, count);
    if (radius - stray > 2) return {.fewest = fewest, .most = count};
    if (stray > 2) break;

    // Squaring stretches the distance. The step's roundings add at most 4 |z|^2 + 3 |c| roundoffs, where
    // |c| < 2.4, those in the pixel's coordinates 6, and those in the test for escape 2.
    stray = (radius + farthest) * stray + (4 * farthest * farthest + 16) * roundoff;
    const double next_x = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next_x;
  }
  return {.fewest = fewest, .most = kSteps};
}

}  // namespace

template <typename Real>
std::vector<CountRange> Oracle(const View<Real>& view) {
  const double roundoff = (std::numeric_limits<Real>::epsilon() + std::numeric_limits<double>::epsilon()) / 2;
  std::vector<CountRange> ranges(view.n * view.n);
  ForRanges(view.n, 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      for (std::size_t column = 0; column < view.n; ++column) {
        ranges[row * view.n + column] =
            PossibleCounts(view.left + static_cast<double>(column) * view.pitch,
                           view.top + static_cast<double>(row) * view.pitch, roundoff);
      }
    }
  });
  return ranges;
}

template std::vector<CountRange> Oracle(const View<float>&);
template std::vector<CountRange> Oracle(const View<double>&);

}  // namespace clgauge::reference::mandelbrot
