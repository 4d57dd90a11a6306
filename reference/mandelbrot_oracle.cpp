#include "reference/mandelbrot_oracle.h"

#include <algorithm>
#include <array>
#include <limits>

#include "reference/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/mandelbrot_oracle.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::mandelbrot::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

static_assert(kSteps <= std::numeric_limits<std::uint8_t>::max());

// For a row of n pixels, one in each lane. `roundoff` is the sum of the unit roundoffs of the judged
// arithmetic and of this function's.
void PossibleCounts(double left, double pitch, double cy, double roundoff, std::size_t n,
                    CountRange* ranges) {
  constexpr hn::ScalableTag<double> kTag;
  constexpr std::size_t kLanes = hn::MaxLanes(kTag);
  const auto all = [&](double value) HWY_ATTR { return hn::Set(kTag, value); };
  for (std::size_t first = 0; first < n; first += kLanes) {
    const auto cx = all(left) + hn::Iota(kTag, static_cast<double>(first)) * all(pitch);
    auto fewest = all(kSteps);
    auto most = all(kSteps);
    auto x = all(0);
    auto y = all(0);
    auto stray = all(0);  // every right orbit is within this distance of (x, y)
    auto goes_on = hn::FirstN(kTag, n - first);
    for (std::uint32_t count = 0; count < kSteps && !hn::AllFalse(kTag, goes_on); ++count) {
      const auto radius = hn::Sqrt(x * x + y * y);
      const auto farthest = radius + stray;
      fewest = hn::IfThenElse(hn::And(goes_on, farthest > all(2)), hn::Min(fewest, all(count)), fewest);
      const auto has_escaped = hn::And(goes_on, radius - stray > all(2));
      most = hn::IfThenElse(has_escaped, all(count), most);
      goes_on = hn::AndNot(hn::Or(has_escaped, stray > all(2)), goes_on);

      // Squaring stretches the distance. The step's roundings add at most 4 |z|^2 + 3 |c| roundoffs, where
      // |c| < 2.4, those in the pixel's coordinates 6, and those in the test for escape 2.
      stray = (radius + farthest) * stray + (all(4) * farthest * farthest + all(16)) * all(roundoff);
      const auto next_x = x * x - y * y + cx;
      y = all(2) * x * y + all(cy);
      x = next_x;
    }
    std::array<double, kLanes> lows;
    std::array<double, kLanes> highs;
    hn::StoreU(fewest, kTag, lows.data());
    hn::StoreU(most, kTag, highs.data());
    for (std::size_t lane = 0; lane < std::min(kLanes, n - first); ++lane)
      ranges[first + lane] = {static_cast<std::uint8_t>(lows[lane]), static_cast<std::uint8_t>(highs[lane])};
  }
}

}  // namespace clgauge::reference::mandelbrot::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::mandelbrot {

HWY_EXPORT(PossibleCounts);

template <typename Real>
std::vector<CountRange> Oracle(const View<Real>& view) {
  const double roundoff = (std::numeric_limits<Real>::epsilon() + std::numeric_limits<double>::epsilon()) / 2;
  std::vector<CountRange> ranges(view.n * view.n);
  ForRanges(view.n, 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      const double cy = view.top + static_cast<double>(row) * view.pitch;
      HWY_DYNAMIC_DISPATCH(PossibleCounts)
      (view.left, view.pitch, cy, roundoff, view.n, &ranges[row * view.n]);
    }
  });
  return ranges;
}

template std::vector<CountRange> Oracle(const View<float>&);
template std::vector<CountRange> Oracle(const View<double>&);

}  // namespace clgauge::reference::mandelbrot
#endif
