#include "reference/transpose.h"

#include <algorithm>
#include <array>

#include "reference/parallel.h"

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
using vectors::HWY_NAMESPACE::KeepLoads;
using vectors::HWY_NAMESPACE::kFloats;
using vectors::HWY_NAMESPACE::kLanes;

// A thread goes down a strip of columns, a stage of rows at a time, as kernels/transpose.cl explains.
constexpr Index kLine = 16;
constexpr Index kStripColumns = 512;

template <bool RowsAlign>
struct Stage {
  static constexpr Index kRows = RowsAlign ? 32 : 64;
  static constexpr Index kOverlap = RowsAlign ? 0 : kLine;

  static Index PerStrip(Index n) { return (n + kOverlap + kRows - 1) / kRows; }
};

using Block = std::array<Floats, kLanes>;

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

template <bool Interior, typename Runs>
HWY_INLINE void ReadBlock(const Grids& grids, Index y, Index x, Runs& runs, Index cell) {
  Block block;
  for (Index k = 0; k < kLanes; ++k) block[k] = grids.Read<Interior>(y + k, x);
  KeepLoads();
  Turn(block);
  for (Index k = 0; k < kLanes; ++k) hn::Store(block[k], kFloats, &runs[k][cell]);
}

// Turns a vector's width of a stage's columns into as many runs, and writes the aligned part of each.
template <typename Stage, bool Interior>
HWY_INLINE void TurnColumns(const Grids& grids, Index y, Index x, Index left) {
  HWY_ALIGN std::array<std::array<float, Stage::kOverlap + Stage::kRows>, kLanes> runs;
  HWY_UNROLL(1)
  for (Index cell = 0; cell < Stage::kOverlap + Stage::kRows; cell += kLanes) {
    ReadBlock<Interior>(grids, y - Stage::kOverlap + cell, x, runs, cell);
  }
  HWY_UNROLL(1)
  for (Index k = 0; k < kLanes; ++k) {
    const Index start = -((x + k) * grids.n & (kLine - 1));
    const Index fetched = (x + k - left) * Stage::kRows;  // of the next stage's cells, in row order
    for (Index cell = 0; cell < Stage::kRows; cell += kLanes) {
      grids.Write<Interior>(hn::LoadU(kFloats, &runs[k][Stage::kOverlap + start + cell]), x + k,
                            y + start + cell);
      grids.Prefetch(y + Stage::kRows + fetched / kStripColumns, left + fetched % kStripColumns + cell);
    }
  }
}

// Stages are numbered down each strip in turn. Threads then work on different columns, which at a
// power-of-two pitch keeps them in different cache sets.
template <typename Stage>
void TurnStages(const Grids grids, Index begin, Index end) {
  const Index per_strip = Stage::PerStrip(grids.n);
  for (Index stage = begin; stage < end; ++stage) {
    const Index left = stage / per_strip * kStripColumns;
    const Index y = stage % per_strip * Stage::kRows;
    for (Index x = left; x < std::min(left + kStripColumns, grids.n); x += kLanes) {
      if (y >= Stage::kOverlap && y + Stage::kRows <= grids.n && x + kLanes <= grids.n) {
        TurnColumns<Stage, true>(grids, y, x, left);
      } else {
        TurnColumns<Stage, false>(grids, y, x, left);
      }
    }
  }
  hwy::FlushStream();
}

template <typename Stage>
void TurnAll(const Grids& grids) {
  const Index strips = (grids.n + kStripColumns - 1) / kStripColumns;
  ForEvenShares(strips * Stage::PerStrip(grids.n), 1, [&](std::size_t begin, std::size_t end) {
    TurnStages<Stage>(grids, static_cast<Index>(begin), static_cast<Index>(end));
  });
}

void Transpose(const float* in, float* out, Index n, Stores stores) {
  const auto turn = n % kLine == 0 ? TurnAll<Stage<true>> : TurnAll<Stage<false>>;
  turn({in, out, n, stores});
}

}  // namespace
}  // namespace clgauge::reference::transpose::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::transpose {

HWY_EXPORT(Transpose);

void Tbb(std::span<const float> in, std::span<float> out, std::size_t n, Stores stores) {
  HWY_DYNAMIC_DISPATCH(Transpose)(in.data(), out.data(), static_cast<std::ptrdiff_t>(n), stores);
}

}  // namespace clgauge::reference::transpose
#endif
