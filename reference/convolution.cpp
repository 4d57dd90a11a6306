#include "reference/convolution.h"

#include <algorithm>
#include <array>
#include <utility>

#include "reference/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/convolution.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include "reference/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::convolution::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using vectors::HWY_NAMESPACE::All;
using vectors::HWY_NAMESPACE::Floats;
using vectors::HWY_NAMESPACE::Grids;
using vectors::HWY_NAMESPACE::Index;
using vectors::HWY_NAMESPACE::KeepLoads;
using vectors::HWY_NAMESPACE::kLanes;
using vectors::HWY_NAMESPACE::LeftOf;

// Walks along `Rows` rows of the output. Rather than load the image at every shift, it shifts the sum, as
// kernels/convolution.cl explains. `Mask` is the mask's size, or 0 where that is known only at run time.
template <Index Mask, Index Rows>
class BandFilter {
 public:
  BandFilter(const Filter& filter, float* out, Stores stores)
      : grids_{filter.image.data(), out, filter.n,
               Rows == 1 || filter.n % kLanes == 0 ? stores : Stores::kCached},
        mask_(filter.mask) {
    std::copy(filter.weights.begin(), filter.weights.end(), weights_.begin());
  }

  void Run(Index top, Index bottom) {
    const Index n = grids_.n;
    for (Index y = top; y < bottom; y += Rows) {
      carried_ = {};
      Index x = grids_.VectorStart(y) - (after() + kLanes - 1) / kLanes * kLanes;
      if (y >= before() && y + Rows + after() <= n) {
        x = Walk<false>(y, x, 0);
        x = Walk<true>(y, x, n - after() - kLanes + 1);
      }
      Walk<false>(y, x, n);
    }
    hwy::FlushStream();
  }

 private:
  static constexpr Index kMost = Mask == 0 ? kLargestMask : Mask;

  Index mask() const { return Mask == 0 ? mask_ : Mask; }
  Index before() const { return mask() / 2; }
  Index after() const { return mask() - 1 - before(); }

  // Returns where it stopped. It works on copies of the members, which no store can alias and which can
  // therefore stay in registers.
  template <bool Interior>
  HWY_NOINLINE Index Walk(Index y, Index x, Index end) {
    const Grids grids = grids_;
    const Index size = mask();
    const Index rows_read = Rows + size - 1;
    const auto weights = weights_;
    auto carried = carried_;
    for (; x < end; x += kLanes) {
      std::array<Floats, Rows + kMost - 1> cells;
      HWY_UNROLL(8)
      for (Index row = 0; row < rows_read; ++row)
        cells[row] = grids.Read<Interior>(y + row - before(), x + after());
      KeepLoads();
      std::array<Floats, Rows> sums{};
      HWY_UNROLL(8)
      for (Index column = 0; column < size; ++column) {
        for (Index row = 0; row < Rows; ++row) {
          const Floats sum = Dot(&weights[column], &cells[row]);
          const Floats last = std::exchange(carried[row][column], sums[row]);
          sums[row] = column == 0 ? sum : sum + LeftOf(sums[row], last);
        }
      }
      for (Index row = 0; row < Rows; ++row) {
        grids.Prefetch(y + row + after(), x + kPrefetchDistance);
        grids.Write<Interior>(sums[row], y + row, x);
      }
    }
    carried_ = carried;
    return x;
  }

  // Of a column of the mask, and as many rows of the image.
  HWY_INLINE Floats Dot(const float* column, const Floats* cells) const {
    Floats sum = All(column[0]) * cells[0];
    for (Index k = 1; k < mask(); ++k) sum = hn::MulAdd(All(column[k * mask()]), cells[k], sum);
    return sum;
  }

  Grids grids_;
  Index mask_;
  std::array<float, kMost * kMost> weights_{};
  std::array<std::array<Floats, kMost>, Rows> carried_{};
};

// Larger masks are bound by arithmetic, and two rows at once share the loads of their weights. `top` is even.
void FilterRows(const Filter& filter, float* out, Index top, Index bottom, Stores stores) {
  switch (filter.mask) {
    case 3:
      return BandFilter<3, 1>(filter, out, stores).Run(top, bottom);
    case 5:
      return BandFilter<5, 2>(filter, out, stores).Run(top, bottom);
    case 7:
      return BandFilter<7, 2>(filter, out, stores).Run(top, bottom);
    default:
      return BandFilter<0, 2>(filter, out, stores).Run(top, bottom);
  }
}

}  // namespace
}  // namespace clgauge::reference::convolution::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::convolution {
namespace {

using Index = std::ptrdiff_t;

template <typename Real>
void PlainRows(const Filter& filter, std::span<float> out, Index top, Index bottom) {
  const auto& [n, mask, image, weights] = filter;
  for (Index y = top; y < bottom; ++y) {
    for (Index x = 0; x < n; ++x) {
      const Index up = y - mask / 2;
      const Index left = x - mask / 2;
      Real sum = 0;
      for (Index row = std::max<Index>(0, -up); row < std::min(mask, n - up); ++row) {
        for (Index column = std::max<Index>(0, -left); column < std::min(mask, n - left); ++column) {
          sum += Real{weights[row * mask + column]} * image[(up + row) * n + left + column];
        }
      }
      out[y * n + x] = static_cast<float>(sum);
    }
  }
}

}  // namespace

HWY_EXPORT(FilterRows);

void Oracle(const Filter& filter, std::span<float> out) {
  ForRanges(filter.n, 16, [&](std::size_t top, std::size_t bottom) {
    PlainRows<double>(filter, out, static_cast<Index>(top), static_cast<Index>(bottom));
  });
}

void Serial(const Filter& filter, std::span<float> out) { PlainRows<float>(filter, out, 0, filter.n); }

void Tbb(const Filter& filter, std::span<float> out, Stores stores) {
  ForEvenShares(filter.n, 16, [&](std::size_t top, std::size_t bottom) {
    HWY_DYNAMIC_DISPATCH(FilterRows)
    (filter, out.data(), static_cast<Index>(top), static_cast<Index>(bottom), stores);
  });
}

}  // namespace clgauge::reference::convolution
#endif
