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

template <bool RowsAlign>
struct Stage {
  static constexpr Index kRows = RowsAlign ? 32 : 16;
  static constexpr Index kOverlap = RowsAlign ? 0 : kLine;
  static constexpr Index kWidestStrip = RowsAlign ? 1024 : 2560;
};

// Walks the next stage, a few rows side by side.
struct Prefetcher {
  static constexpr Index kRows = 4;

  HWY_INLINE void Advance() {
    HWY_UNROLL(4)
    for (Index row = 0; row < kRows; ++row) __builtin_prefetch(rows + row * n + column, 0, 1);
    column += kLine;
    if (column < width) return;
    column = 0;
    rows += kRows * n;
  }

  const float* rows;
  Index n;
  Index width;
  Index column = 0;
};

using Block = std::array<Floats, kLanes>;

// Each round deals the cells out to even and odd positions, and log2(kLanes) of them make a transpose.
HWY_INLINE void Turn([[maybe_unused]] Block& block) {
#if HWY_TARGET != HWY_SCALAR
  HWY_UNROLL(4)
  for (Index round = 1; round < kLanes; round *= 2) {
    Block dealt;
    HWY_UNROLL(8)
    for (Index k = 0; k < kLanes / 2; ++k) {
      dealt[k] = hn::ConcatEven(kFloats, block[2 * k + 1], block[2 * k]);
      dealt[k + kLanes / 2] = hn::ConcatOdd(kFloats, block[2 * k + 1], block[2 * k]);
    }
    HWY_UNROLL(16)
    for (Index k = 0; k < kLanes; ++k) block[k] = dealt[k];
  }
#endif
}

template <bool Interior, typename Runs>
HWY_INLINE void ReadBlock(const Grids& grids, Index y, Index x, Runs& runs, Index cell) {
  Block block;
  HWY_UNROLL(16)
  for (Index k = 0; k < kLanes; ++k) block[k] = grids.Read<Interior>(y + k, x);
  KeepLoads();
  Turn(block);
  HWY_UNROLL(16)
  for (Index k = 0; k < kLanes; ++k) hn::Store(block[k], kFloats, &runs[k][cell]);
}

// Turns a vector's width of a stage's columns into as many runs, and writes the aligned part of each. A run
// starts with its column's part of `overlaps`, and leaves its own end there. Without `writes` that is all.
template <typename Stage, bool Interior>
HWY_INLINE void TurnColumns(const Grids& grids, Index y, Index x, bool writes, float* overlaps,
                            Prefetcher& ahead) {
  HWY_ALIGN std::array<std::array<float, Stage::kOverlap + Stage::kRows>, kLanes> runs;
  HWY_UNROLL(1)
  for (Index cell = 0; cell < Stage::kRows; cell += kLanes) {
    ReadBlock<Interior>(grids, y + cell, x, runs, Stage::kOverlap + cell);
  }
  for (Index k = 0; k < kLanes; ++k) {
    for (Index cell = 0; cell < Stage::kOverlap; cell += kLanes) {
      float* const kept = overlaps + k * Stage::kOverlap + cell;
      hn::Store(hn::Load(kFloats, kept), kFloats, &runs[k][cell]);
      hn::Store(hn::Load(kFloats, &runs[k][Stage::kRows + cell]), kFloats, kept);
    }
  }
  if (!writes) return;
  HWY_UNROLL(16)
  for (Index k = 0; k < kLanes; ++k) {
    const Index start = Stage::kOverlap == 0 ? 0 : -((x + k) * grids.n & (kLine - 1));
    for (Index cell = start; cell < start + Stage::kRows; cell += kLanes) {
      grids.Write<Interior>(hn::LoadU(kFloats, &runs[k][Stage::kOverlap + cell]), x + k, y + cell);
    }
    if ((x + k) * Stage::kRows % (Prefetcher::kRows * kLine) == 0) ahead.Advance();
  }
}

template <typename Stage>
void TurnStrip(const Grids grids, Index left, Index width, Index top, Index bottom, float* overlaps) {
  for (Index y = Stage::kOverlap == 0 ? top : top - Stage::kRows; y < bottom; y += Stage::kRows) {
    Prefetcher ahead{grids.in + (y + Stage::kRows) * grids.n + left, grids.n, width};
    for (Index x = left; x < left + width; x += kLanes) {
      float* const own_overlaps = overlaps + (x - left) * Stage::kOverlap;
      if (y >= Stage::kOverlap && y + Stage::kRows <= grids.n && x + kLanes <= grids.n) {
        TurnColumns<Stage, true>(grids, y, x, y >= top, own_overlaps, ahead);
      } else {
        TurnColumns<Stage, false>(grids, y, x, y >= top, own_overlaps, ahead);
      }
    }
  }
}

// Stages are numbered down each strip in turn. Threads then work on different columns, which at a
// power-of-two pitch keeps them in different cache sets.
template <typename Stage>
void TurnAll(const Grids& grids) {
  const auto divide_up = [](Index size, Index part) { return (size + part - 1) / part; };
  const Index strip = divide_up(divide_up(grids.n, divide_up(grids.n, Stage::kWidestStrip)), kLine) * kLine;
  const Index stages = divide_up(grids.n + Stage::kOverlap, Stage::kRows);
  ForEvenShares(divide_up(grids.n, strip) * stages, 1, [&](std::size_t begin, std::size_t end) {
    HWY_ALIGN std::array<float, Stage::kWidestStrip * Stage::kOverlap> overlaps{};
    for (auto stage = static_cast<Index>(begin); stage < static_cast<Index>(end);) {
      const Index left = stage / stages * strip;
      const Index first = stage % stages;
      const Index last = std::min(stages, first + static_cast<Index>(end) - stage);
      TurnStrip<Stage>(grids, left, std::min(strip, grids.n - left), first * Stage::kRows,
                       last * Stage::kRows, overlaps.data());
      stage += last - first;
    }
    hwy::FlushStream();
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
