#include "reference/stencil.h"

#include <algorithm>
#include <array>
#include <vector>

#include "reference/parallel.h"

#ifndef HWY_TARGET_INCLUDE  // the first reading
namespace clgauge::reference::stencil {
namespace {

constexpr std::ptrdiff_t kMostDepth = 12;  // steps in one pass

}  // namespace
}  // namespace clgauge::reference::stencil
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/stencil.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include "reference/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::stencil::HWY_NAMESPACE {
namespace {

using vectors::HWY_NAMESPACE::All;
using vectors::HWY_NAMESPACE::Floats;
using vectors::HWY_NAMESPACE::Grids;
using vectors::HWY_NAMESPACE::Index;
using vectors::HWY_NAMESPACE::kLanes;
using vectors::HWY_NAMESPACE::LeftOf;
using vectors::HWY_NAMESPACE::RightOf;
using vectors::HWY_NAMESPACE::Zeros;

// Takes `before` and `cells` one vector further. Each row follows the alignment of its own output.
template <bool Interior, typename Band>
HWY_INLINE void SweepStep(const Grids& grids, Index top, Index x, Band& before, Band& cells) {
  constexpr Index kRows = std::tuple_size_v<Band>;
  Band sums;
  HWY_UNROLL(4)
  for (Index row = 0; row < kRows; ++row) {
    const Index y = top + row;
    const Index column = x + grids.VectorStart(y);
    grids.Prefetch(y + 1, x + kPrefetchDistance);
    const Floats after = grids.Read<Interior>(y, column + kLanes);
    sums[row] = LeftOf(cells[row], before[row]) + RightOf(cells[row], after) +
                grids.Read<Interior>(y - 1, column) + grids.Read<Interior>(y + 1, column);
    before[row] = cells[row];
    cells[row] = after;
  }
  // After all loads, as kernels/stencil_cpu.cl explains.
  HWY_UNROLL(4)
  for (Index row = 0; row < kRows; ++row)
    grids.Write<Interior>(All(0.25F) * sums[row], top + row, x + grids.VectorStart(top + row));
}

// `top` is a multiple of Rows, and so is `bottom` unless it is n.
template <Index Rows>
void SweepBands(const Grids grids, Index top, Index bottom) {
  const Index n = grids.n;
  for (Index y = top; y < bottom; y += Rows) {
    auto before = Zeros<std::array<Floats, Rows>>();
    std::array<Floats, Rows> cells;
    HWY_UNROLL(4)
    for (Index row = 0; row < Rows; ++row)
      cells[row] = grids.Read<false>(y + row, grids.VectorStart(y + row));
    for (Index x = 0; x < n + grids.MostStagger(); x += kLanes) {
      if (x >= grids.MostStagger() && y > 0 && y + Rows < n) {
        for (; x + 2 * kLanes <= n; x += kLanes) SweepStep<true>(grids, y, x, before, cells);
      }
      SweepStep<false>(grids, y, x, before, cells);
    }
  }
  hwy::FlushStream();
}

// Walking along several rows at once keeps more streams from memory going.
void SweepRows(const float* in, float* out, Index n, Index top, Index bottom, Stores stores) {
  const auto sweep = stores == Stores::kStreaming ? SweepBands<4> : SweepBands<1>;
  sweep({in, out, n, stores}, top, bottom);
}

// Several steps in one pass, as kernels/stencil_temporal_gpu.cl explains: rows flow down a strip, through a
// stage for each step. Two rows of every stage fit in the nearest cache.
constexpr Index kStripColumns = 256;
constexpr Index kHalo = (kMostDepth + kLanes - 1) / kLanes * kLanes;
constexpr Index kRowsAhead = 4;

using Stages = std::array<Floats, kMostDepth>;

template <bool Interior>
HWY_INLINE Floats Flow(const Grids& grids, Index y, Index x, Index depth, Stages* HWY_RESTRICT above,
                       const Stages* HWY_RESTRICT centre) {
  const Floats weight = Interior ? All(0.25F) : grids.ClearOutside(All(0.25F), x);
  Floats below = grids.Read<Interior>(y, x);
  HWY_UNROLL(4)
  for (Index stage = 0; stage < depth; ++stage) {
    const Floats cells = centre[0][stage];
    const Floats sum =
        LeftOf(cells, centre[-1][stage]) + RightOf(cells, centre[1][stage]) + above[0][stage] + below;
    above[0][stage] = below;
    below = Interior || (y > stage && y - stage <= grids.n) ? weight * sum : All(0);
  }
  return below;
}

void FlowStrip(const Grids& grids, Index left, Index top, Index bottom, Index depth) {
  auto rows = Zeros<std::array<std::array<Stages, (kStripColumns + 2 * kHalo) / kLanes + 2>, 2>>();
  const Index right = std::min(left + kStripColumns, grids.n);
  for (Index y = top - depth; y < bottom + depth; ++y) {
    Stages* above = &rows[y & 1][1];
    const Stages* centre = &rows[~y & 1][1];
    for (Index x = left - kHalo; x < right + kHalo; x += kLanes, ++above, ++centre) {
      grids.Prefetch(y + kRowsAhead, x);
      hwy::Prefetch(grids.out + (y + kRowsAhead - depth) * grids.n + x);
      const bool interior = y >= depth && y < grids.n && x >= 0 && x + kLanes <= grids.n;
      const Floats result = interior ? Flow<true>(grids, y, x, depth, above, centre)
                                     : Flow<false>(grids, y, x, depth, above, centre);
      if (y - depth >= top && x >= left && x < right) grids.Write<false>(result, y - depth, x);
    }
  }
}

void FlowRows(const float* in, float* out, Index n, Index top, Index bottom, Index depth) {
  for (Index left = 0; left < n; left += kStripColumns)
    FlowStrip({in, out, n, Stores::kCached}, left, top, bottom, depth);
}

}  // namespace
}  // namespace clgauge::reference::stencil::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::stencil {
namespace {

using Index = std::ptrdiff_t;

constexpr std::size_t kGrainRows = 16;  // a whole number of bands

template <typename Real>
void PlainSweep(const Real* in, Real* out, Index rows, Index columns) {
  for (Index y = 0; y < rows; ++y) {
    for (Index x = 0; x < columns; ++x) {
      const Real* cell = in + y * columns + x;
      const Real sides = (x > 0 ? cell[-1] : 0) + (x + 1 < columns ? cell[1] : 0);
      out[y * columns + x] = (sides + (y > 0 ? cell[-columns] : 0) + (y + 1 < rows ? cell[columns] : 0)) / 4;
    }
  }
}

// Calls `pass(from, to, index)` that many times, swapping arrays so that the last one writes the output.
template <typename Pass>
void Alternate(const Sweeps& sweeps, std::size_t passes, const Pass& pass) {
  const float* from = sweeps.in.data();
  for (std::size_t index = 0; index < passes; ++index) {
    float* to = (passes - index) % 2 == 1 ? sweeps.out.data() : sweeps.spare.data();
    pass(from, to, index);
    from = to;
  }
}

}  // namespace

HWY_EXPORT(SweepRows);
HWY_EXPORT(FlowRows);

// A band of the result depends on `steps` more rows on either side, so bands bound the memory that this
// takes.
void Oracle(std::span<const float> in, std::size_t n, std::size_t steps, std::span<float> out) {
  const std::size_t band = std::max<std::size_t>(64, 8 * steps);

  ForEvenShares(n, band, [&](std::size_t begin, std::size_t end) {
    std::vector<double> now;
    std::vector<double> next;
    for (std::size_t top = begin; top < end; top += band) {
      const std::size_t first = top - std::min(top, steps);
      const std::size_t rows = std::min(top + band + steps, n) - first;
      now.assign(in.data() + first * n, in.data() + (first + rows) * n);
      next.resize(now.size());
      for (std::size_t step = 0; step < steps; ++step) {
        PlainSweep(now.data(), next.data(), static_cast<Index>(rows), static_cast<Index>(n));
        now.swap(next);
      }
      std::copy_n(&now[(top - first) * n], std::min(band, end - top) * n, &out[top * n]);
    }
  });
}

void Serial(const Sweeps& sweeps) {
  const auto n = static_cast<Index>(sweeps.n);
  Alternate(sweeps, sweeps.steps,
            [n](const float* from, float* to, std::size_t /*index*/) { PlainSweep(from, to, n, n); });
}

std::size_t TbbPasses(std::size_t steps) { return (steps + kMostDepth - 1) / kMostDepth; }

void Tbb(const Sweeps& sweeps, Stores stores) {
  const auto n = static_cast<Index>(sweeps.n);
  const std::size_t passes = TbbPasses(sweeps.steps);
  Alternate(sweeps, passes, [&](const float* from, float* to, std::size_t index) {
    const auto depth = static_cast<Index>((sweeps.steps + index) / passes);  // as even as can be
    ForEvenShares(sweeps.n, kGrainRows, [&](std::size_t begin, std::size_t end) {
      const auto top = static_cast<Index>(begin);
      const auto bottom = static_cast<Index>(end);
      if (depth == 1) {
        HWY_DYNAMIC_DISPATCH(SweepRows)(from, to, n, top, bottom, stores);
      } else {
        HWY_DYNAMIC_DISPATCH(FlowRows)(from, to, n, top, bottom, depth);
      }
    });
  });
}

}  // namespace clgauge::reference::stencil
#endif
