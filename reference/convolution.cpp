#include "reference/convolution.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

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
using vectors::HWY_NAMESPACE::Zeros;

// Walks along several rows of the output. Rather than load the image at every shift, it shifts the sum, as
// kernels/convolution.cl explains. `Mask` is the mask's size, or 0 where that is known only at run time.
// `Staggered` rows each follow the alignment of their own output, as streaming stores need; others keep to
// the same columns and share their loads.
template <Index Mask, bool Staggered = false>
class BandFilter {
 public:
  BandFilter(const Filter& filter, float* out, Stores stores)
      : grids_{filter.image.data(), out, filter.n,
               Staggered || filter.n % kLanes == 0 ? stores : Stores::kCached},
        mask_(filter.mask),
        weights_(filter.weights.data()) {}

  // `top` is a multiple of 4, and so is `bottom` unless it is n.
  void Run(Index top, Index bottom) {
    const Index n = grids_.n;
    const Index stagger = Staggered ? grids_.MostStagger() : 0;
    for (Index y = top; y < bottom; y += kRows) {
      carried_ = Zeros<Band>();
      Index x = -((after() + kLanes - 1) / kLanes * kLanes);
      if (y >= before() && y + kRows + after() <= n) {
        x = Walk<false>(y, x, stagger);
        x = Walk<true>(y, x, n - after() - kLanes + 1);
      }
      Walk<false>(y, x, n + stagger);
    }
    hwy::FlushStream();
  }

 private:
  static constexpr Index kRows = Mask == 3 ? 4 : 2;  // as many as fit in registers
  static constexpr Index kMost = Mask == 0 ? kLargestMask : Mask;
  using Column = std::array<Floats, kMost>;
  using Band = std::array<Column, kRows>;

  Index mask() const { return Mask == 0 ? mask_ : Mask; }
  Index before() const { return mask() / 2; }
  Index after() const { return mask() - 1 - before(); }
  static Index ColumnIn(const Grids& grids, Index y, Index x) {
    return Staggered ? x + grids.VectorStart(y) : x;
  }

  // Returns where it stopped. Copies of the members can stay in registers, since no store can alias them.
  template <bool Interior>
  HWY_NOINLINE Index Walk(Index y, Index x, Index end) {
    const Grids grids = grids_;
    const Index size = mask();
    Band carried = carried_;
    for (; x < end; x += kLanes) {
      Band cells;
      Read<Interior>(grids, y, x, cells);
      auto sums = Zeros<std::array<Floats, kRows>>();
      HWY_UNROLL(8)
      for (Index column = 0; column < size; ++column) {
        for (Index row = 0; row < kRows; ++row) {
          const Floats sum = Dot(column, cells[row]);
          const Floats last = std::exchange(carried[row][column], sums[row]);
          sums[row] = column == 0 ? sum : sum + LeftOf(sums[row], last);
        }
      }
      for (Index row = 0; row < kRows; ++row)
        grids.Write<Interior>(sums[row], y + row, ColumnIn(grids, y + row, x));
    }
    carried_ = carried;
    return x;
  }

  template <bool Interior>
  HWY_INLINE void Read(const Grids& grids, Index y, Index x, Band& cells) const {
    const Index size = mask();
    HWY_UNROLL(4)
    for (Index row = 0; row < kRows; ++row) {
      grids.Prefetch(y + row + after(), x + kPrefetchDistance);
      HWY_UNROLL(8)
      for (Index k = 0; k < size; ++k) {
        const bool is_shared = !Staggered && row > 0 && k + 1 < size;
        cells[row][k] =
            is_shared ? cells[row - 1][k + 1]
                      : grids.Read<Interior>(y + row + k - before(), ColumnIn(grids, y + row, x) + after());
      }
    }
    KeepLoads();
  }

  HWY_INLINE Floats Dot(Index column, const Column& cells) const {
    Floats sum = All(weights_[column]) * cells[0];
    for (Index k = 1; k < mask(); ++k) sum = hn::MulAdd(All(weights_[k * mask() + column]), cells[k], sum);
    return sum;
  }

  Grids grids_;
  Index mask_;
  const float* weights_;
  Band carried_ = Zeros<Band>();
};

void FilterRows(const Filter& filter, float* out, Index top, Index bottom, Stores stores) {
  if (filter.mask == 3 && stores == Stores::kStreaming && filter.n % kLanes != 0) {
    return BandFilter<3, true>(filter, out, stores).Run(top, bottom);
  }
  switch (filter.mask) {
    case 3:
      return BandFilter<3>(filter, out, stores).Run(top, bottom);
    case 5:
      return BandFilter<5>(filter, out, stores).Run(top, bottom);
    case 7:
      return BandFilter<7>(filter, out, stores).Run(top, bottom);
    default:
      return BandFilter<0>(filter, out, stores).Run(top, bottom);
  }
}

}  // namespace
}  // namespace clgauge::reference::convolution::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::convolution {
namespace {

using Index = std::ptrdiff_t;

// A whole row for each weight in turn, which the compiler can vectorise.
void OracleRow(const Filter& filter, Index y, std::vector<double>& sums) {
  const auto& [n, mask, image, weights] = filter;
  sums.assign(n, 0);
  for (Index row = 0; row < mask; ++row) {
    const Index source = y + row - mask / 2;
    if (source < 0 || source >= n) continue;
    for (Index column = 0; column < mask; ++column) {
      const double weight = weights[row * mask + column];
      const Index shift = column - mask / 2;
      for (Index x = std::max<Index>(0, -shift); x < std::min(n, n - shift); ++x)
        sums[x] += weight * image[source * n + x + shift];
    }
  }
}

}  // namespace

HWY_EXPORT(FilterRows);

void Oracle(const Filter& filter, std::span<float> out) {
  ForRanges(filter.n, 16, [&](std::size_t top, std::size_t bottom) {
    std::vector<double> sums;
    for (std::size_t y = top; y < bottom; ++y) {
      OracleRow(filter, static_cast<Index>(y), sums);
      std::copy(sums.begin(), sums.end(), &out[y * sums.size()]);
    }
  });
}

void Serial(const Filter& filter, std::span<float> out) {
  const auto& [n, mask, image, weights] = filter;
  for (Index y = 0; y < n; ++y) {
    for (Index x = 0; x < n; ++x) {
      const Index top = y - mask / 2;
      const Index left = x - mask / 2;
      float sum = 0;
      for (Index row = std::max<Index>(0, -top); row < std::min(mask, n - top); ++row) {
        for (Index column = std::max<Index>(0, -left); column < std::min(mask, n - left); ++column) {
          sum += weights[row * mask + column] * image[(top + row) * n + left + column];
        }
      }
      out[y * n + x] = sum;
    }
  }
}

void Tbb(const Filter& filter, std::span<float> out, Stores stores) {
  ForEvenShares(filter.n, 16, [&](std::size_t top, std::size_t bottom) {
    HWY_DYNAMIC_DISPATCH(FilterRows)
    (filter, out.data(), static_cast<Index>(top), static_cast<Index>(bottom), stores);
  });
}

}  // namespace clgauge::reference::convolution
#endif
