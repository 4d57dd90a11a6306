#include "reference/transpose.h"

#include <algorithm>
#include <array>

#include "reference/cache.h"
#include "reference/parallel.h"

#ifndef HWY_TARGET_INCLUDE  // the first reading
namespace clgauge::reference::transpose {
namespace {

// A thread goes down a strip of columns, some rows at a time, as kernels/transpose.cl explains.
constexpr std::ptrdiff_t kLine = 16;
constexpr std::ptrdiff_t kStripColumns = 1024;
constexpr std::ptrdiff_t kStageRows = 32;

}  // namespace
}  // namespace clgauge::reference::transpose
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/transpose.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include "reference/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::transpose::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using vectors::HWY_NAMESPACE::Floats;
using vectors::HWY_NAMESPACE::Grids;
using vectors::HWY_NAMESPACE::Index;
using vectors::HWY_NAMESPACE::kFloats;
using vectors::HWY_NAMESPACE::kLanes;

using Block = std::array<Floats, kLanes>;
using Runs = std::array<std::array<float, kLine + kStageRows>, kLanes>;

// Each round deals the cells out to even and odd positions, and log2(kLanes) of them make a transpose.
HWY_INLINE void Turn([[maybe_unused]] Block& block) {
#if HWY_TARGET != HWY_SCALAR
  HWY_UNROLL(4)
  for (Index round = 1; round < kLanes; round *= 2) {
    Block dealt;
    for (Index k = 0; k < kLanes / 2; ++k) {
      dealt[k] = hn::ConcatEven(kFloats, block[2 * k + 1], block[2 * k]);
      dealt[k + kLanes / 2] = hn::ConcatOdd(kFloats, block[2 * k + 1], block[2 * k]);
    }
    for (Index k = 0; k < kLanes; ++k) block[k] = dealt[k];
  }
#endif
}

template <bool Interior>
HWY_INLINE void ReadBlock(const Grids& grids, Index y, Index x, Runs& runs, Index cell) {
  Block block;
  for (Index k = 0; k < kLanes; ++k) block[k] = grids.Read<Interior>(y + k, x);
  Turn(block);
  for (Index k = 0; k < kLanes; ++k) hn::Store(block[k], kFloats, &runs[k][cell]);
}

// Turns a vector's width of a stage's columns into as many runs for the output. They start a line before row
// y.
HWY_INLINE void ReadRuns(const Grids& grids, Index y, Index x, Runs& runs) {
  for (Index cell = grids.n % kLine == 0 ? kLine : 0; cell < kLine + kStageRows; cell += kLanes) {
    const Index top = y - kLine + cell;
    if (top >= 0 && top + kLanes <= grids.n && x + kLanes <= grids.n) {
      ReadBlock<true>(grids, top, x, runs, cell);
    } else {
      ReadBlock<false>(grids, top, x, runs, cell);
    }
  }
}

void TurnStage(const Grids& grids, Index y, Index left) {
  std::size_t fetched = 0;
  for (Index x = left; x < std::min(left + kStripColumns, grids.n); x += kLanes) {
    HWY_ALIGN Runs runs;
    ReadRuns(grids, y, x, runs);
    for (Index k = 0; k < kLanes; ++k) {
      const Index start = -((x + k) * grids.n & (kLine - 1));
      for (Index cell = start; cell < start + kStageRows; cell += kLanes, fetched += kLanes) {
        grids.Write<false>(hn::LoadU(kFloats, &runs[k][kLine + cell]), x + k, y + cell);
        grids.Prefetch(y + kStageRows + static_cast<Index>(fetched / kStripColumns),
                       left + static_cast<Index>(fetched % kStripColumns));
      }
    }
  }
}

void TurnRows(const float* in, float* out, Index n, Index top, Index bottom, bool streaming) {
  const Grids grids{in, out, n, streaming};
  for (Index left = 0; left < n; left += kStripColumns) {
    for (Index y = top; y < bottom; y += kStageRows) TurnStage(grids, y, left);
  }
  hwy::FlushStream();
}

}  // namespace
}  // namespace clgauge::reference::transpose::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::transpose {

HWY_EXPORT(TurnRows);

void Tbb(std::span<const float> in, std::span<float> out, std::size_t n) {
  using Index = std::ptrdiff_t;
  const bool streaming = OutgrowsCache(2 * out.size_bytes());
  ForEvenShares(n % kLine == 0 ? n : n + kLine, kStageRows, [&](std::size_t top, std::size_t bottom) {
    HWY_DYNAMIC_DISPATCH(TurnRows)
    (in.data(), out.data(), static_cast<Index>(n), static_cast<Index>(top), static_cast<Index>(bottom),
     streaming);
  });
}

}  // namespace clgauge::reference::transpose
#endif
