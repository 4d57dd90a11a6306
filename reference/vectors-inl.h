// What the memory-bound baselines share. Highway reads this file once for each instruction set, so its guard
// toggles. Include it after <hwy/foreach_target.h>.
#if defined(CLGAUGE_REFERENCE_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CLGAUGE_REFERENCE_VECTORS_INL_H
#undef CLGAUGE_REFERENCE_VECTORS_INL_H
#else
#define CLGAUGE_REFERENCE_VECTORS_INL_H
#endif

#include <array>
#include <atomic>
#include <cstddef>
#include <type_traits>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "reference/cache.h"

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::vectors::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Index = std::ptrdiff_t;
using Floats = hn::Vec<hn::ScalableTag<float>>;
inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr Index kLanes = hn::MaxLanes(kFloats);

HWY_INLINE Floats All(float value) { return hn::Set(kFloats, value); }

// An array of vectors, or of such arrays. On Arm, `{}` leaves a vector as it finds it.
template <typename Vectors>
HWY_INLINE Vectors Zeros() {
  if constexpr (std::is_same_v<Vectors, Floats>) {
    return All(0);
  } else {
    Vectors zeros;
    for (auto& part : zeros) part = Zeros<typename Vectors::value_type>();
    return zeros;
  }
}

// A streaming store needs an address that is aligned to the vector, and hwy::FlushStream() after the last.
HWY_INLINE void Store(Floats values, float* to, Stores stores) {
  if (stores == Stores::kStreaming) {
    hn::Stream(values, kFloats, to);
  } else {
    hn::StoreU(values, kFloats, to);
  }
}

// Keeps what has been loaded in registers. GCC would rather load it again for each use, which is slow when
// the load crosses two cache lines or its line has just been evicted.
HWY_INLINE void KeepLoads() { std::atomic_signal_fence(std::memory_order_seq_cst); }

template <Index Step>
HWY_INLINE Floats Rotate(Floats values) {
  const hn::RebindToSigned<decltype(kFloats)> ints;
  const auto from = hn::And(hn::Iota(ints, Step), hn::Set(ints, kLanes - 1));
  return hn::TableLookupLanes(values, hn::IndicesFromVec(kFloats, from));
}

// The left and right neighbours of the cells in `cells`. A shuffle costs less than a load across two lines.
HWY_INLINE Floats LeftOf(Floats cells, Floats before) {
  return Rotate<-1>(hn::IfThenElse(hn::FirstN(kFloats, kLanes - 1), cells, before));
}
HWY_INLINE Floats RightOf(Floats cells, Floats after) {
  return Rotate<1>(hn::IfThenElse(hn::FirstN(kFloats, 1), after, cells));
}

// The vector at column x of a row of n cells, which it may overhang.
HWY_NOINLINE inline Floats ReadCellByCell(const float* row, Index n, Index x) {
  std::array<float, kLanes> cells;
  for (Index lane = 0; lane < kLanes; ++lane) cells[lane] = x + lane >= 0 && x + lane < n ? row[x + lane] : 0;
  return hn::LoadU(kFloats, cells.data());
}

HWY_NOINLINE inline void WriteCellByCell(Floats values, float* row, Index n, Index x) {
  std::array<float, kLanes> cells;
  hn::StoreU(values, kFloats, cells.data());
  for (Index lane = 0; lane < kLanes; ++lane) {
    if (x + lane >= 0 && x + lane < n) row[x + lane] = cells[lane];
  }
}

// One n x n grid to read and one to write, a vector of neighbouring cells at a time. Cells outside read as
// zero and are not written. `Interior` promises that there are none such, and leaves out the checks.
struct Grids {
  const float* in;
  float* out;  // aligned to a vector
  Index n;
  Stores stores;  // streaming ones must be a whole number of vectors from VectorStart()

  // The column, from 1 - kLanes to 0, at which the aligned vector with the first cell of row y starts.
  Index VectorStart(Index y) const { return -(y * n & (kLanes - 1)); }

  // How far before column 0 that can be.
  Index MostStagger() const { return n % kLanes == 0 ? 0 : kLanes - 1; }

  HWY_INLINE Floats ClearOutside(Floats cells, Index x) const {
    const Floats columns = hn::Iota(kFloats, static_cast<float>(x));
    return hn::IfThenElseZero(hn::And(columns >= All(0), columns < All(static_cast<float>(n))), cells);
  }

  template <bool Interior>
  HWY_INLINE Floats Read(Index y, Index x) const {
    const Index offset = y * n + x;
    if (Interior) return hn::LoadU(kFloats, in + offset);
    if (y < 0 || y >= n) return All(0);
    // Lanes that overhang this row fall on its neighbours, so they are safe to read.
    if (offset >= 0 && offset + kLanes <= n * n) return ClearOutside(hn::LoadU(kFloats, in + offset), x);
    return ReadCellByCell(in + y * n, n, x);
  }

  template <bool Interior>
  HWY_INLINE void Write(Floats values, Index y, Index x) const {
    if (Interior || (y < n && x >= 0 && x + kLanes <= n)) {
      Store(values, out + y * n + x, stores);
    } else if (y < n && x + kLanes > 0 && x < n) {
      WriteCellByCell(values, out + y * n, n, x);
    }
  }

  HWY_INLINE void Prefetch(Index y, Index x) const { hwy::Prefetch(in + y * n + x); }
};

}  // namespace clgauge::reference::vectors::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
