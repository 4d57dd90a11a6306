#include "reference/mandelbrot.h"

#include <algorithm>
#include <type_traits>

#include "reference/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/mandelbrot.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::mandelbrot::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::uint32_t kLeap = 8;
static_assert(kSteps % kLeap == 0);

// A vector of pixels from each of several rows. Their steps overlap, which hides the latency of each.
template <typename Real>
class Tile {
 public:
  static constexpr hn::ScalableTag<Real> kReals{};
  static constexpr std::size_t kLanes = hn::MaxLanes(kReals);

  HWY_INLINE Tile(const View<Real>& view, std::size_t row, std::size_t column)
      : cx_(hn::MulAdd(hn::Iota(kReals, static_cast<Real>(column)), All(view.pitch), All(view.left))) {
    for (std::size_t i = 0; i < kBandRows; ++i) {
      cy_[i] = All(view.top + static_cast<Real>(row + i) * view.pitch);
      x_[i] = y_[i] = counts_[i] = hn::Zero(kReals);
    }
  }

  // Takes kLeap steps without counting them one by one, unless a pixel would escape on the way.
  HWY_INLINE bool TryLeap() {
    Tile ahead = *this;
    for (std::uint32_t step = 0; step < kLeap; ++step) {
      for (std::size_t i = 0; i < kBandRows; ++i) ahead.Advance(i);
    }
    auto inside = ahead.Inside(0);
    for (std::size_t i = 1; i < kBandRows; ++i) inside = hn::And(inside, ahead.Inside(i));
    if (!hn::AllTrue(kReals, inside)) return false;
    *this = ahead;
    for (auto& count : counts_) count = hn::Add(count, All(kLeap));
    return true;
  }

  // Takes kLeap steps and counts them. Returns whether any pixel is still inside.
  HWY_INLINE bool Walk() {
    for (std::uint32_t step = 0; step < kLeap; ++step) {
      for (std::size_t i = 0; i < kBandRows; ++i) {
        counts_[i] = hn::IfThenElse(Inside(i), hn::Add(counts_[i], All(1)), counts_[i]);
        Advance(i);
      }
    }
    auto inside = Inside(0);
    for (std::size_t i = 1; i < kBandRows; ++i) inside = hn::Or(inside, Inside(i));
    return !hn::AllFalse(kReals, inside);
  }

  HWY_INLINE void Write(std::size_t n, std::size_t rows, std::size_t columns, std::uint32_t* out) const {
    HWY_ALIGN Real lanes[kBandRows][kLanes];
    for (std::size_t i = 0; i < kBandRows; ++i) hn::Store(counts_[i], kReals, lanes[i]);
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < columns; ++j) out[i * n + j] = static_cast<std::int32_t>(lanes[i][j]);
    }
  }

 private:
  using Vector = hn::Vec<hn::ScalableTag<Real>>;

  static HWY_INLINE Vector All(Real value) { return hn::Set(kReals, value); }

  [[nodiscard]] HWY_INLINE auto Inside(std::size_t i) const {
    return hn::Le(hn::MulAdd(x_[i], x_[i], hn::Mul(y_[i], y_[i])), All(4));
  }

  HWY_INLINE void Advance(std::size_t i) {
    const Vector rest = hn::NegMulAdd(y_[i], y_[i], cx_);
    y_[i] = hn::MulAdd(x_[i], hn::Add(y_[i], y_[i]), cy_[i]);
    x_[i] = hn::MulAdd(x_[i], x_[i], rest);
  }

  Vector cx_;
  Vector cy_[kBandRows];
  Vector x_[kBandRows];
  Vector y_[kBandRows];
  Vector counts_[kBandRows];
};

template <typename Real>
void DrawRows(const View<Real>& view, std::size_t begin, std::size_t end, std::uint32_t* counts) {
  constexpr std::size_t kLanes = Tile<Real>::kLanes;
  for (std::size_t row = begin; row < end; row += kBandRows) {
    for (std::size_t column = 0; column < view.n; column += kLanes) {
      Tile<Real> tile(view, row, column);
      std::uint32_t steps = 0;
      while (steps < kSteps && tile.TryLeap()) steps += kLeap;
      while (steps < kSteps && tile.Walk()) steps += kLeap;
      tile.Write(view.n, std::min(kBandRows, end - row), std::min(kLanes, view.n - column),
                 counts + row * view.n + column);
    }
  }
}

// Highway dispatches to plain functions only.
void DrawFloats(const View<float>& view, std::size_t begin, std::size_t end, std::uint32_t* counts) {
  DrawRows(view, begin, end, counts);
}

void DrawDoubles(const View<double>& view, std::size_t begin, std::size_t end, std::uint32_t* counts) {
  DrawRows(view, begin, end, counts);
}

}  // namespace
}  // namespace clgauge::reference::mandelbrot::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::mandelbrot {
namespace {

HWY_EXPORT(DrawFloats);
HWY_EXPORT(DrawDoubles);

template <typename Real>
std::uint32_t CountSteps(Real cx, Real cy) {
  Real x = 0;
  Real y = 0;
  std::uint32_t count = 0;
  for (; count < kSteps && x * x + y * y <= 4; ++count) {
    const Real next_x = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next_x;
  }
  return count;
}

}  // namespace

template <typename Real>
void Serial(const View<Real>& view, std::span<std::uint32_t> counts) {
  for (std::size_t row = 0; row < view.n; ++row) {
    for (std::size_t column = 0; column < view.n; ++column) {
      counts[row * view.n + column] = CountSteps(view.left + static_cast<Real>(column) * view.pitch,
                                                 view.top + static_cast<Real>(row) * view.pitch);
    }
  }
}

template <typename Real>
void Tbb(const View<Real>& view, std::span<std::uint32_t> counts) {
  ForRanges(view.n, kBandRows, [&](std::size_t begin, std::size_t end) {
    if constexpr (std::is_same_v<Real, float>) {
      HWY_DYNAMIC_DISPATCH(DrawFloats)(view, begin, end, counts.data());
    } else {
      HWY_DYNAMIC_DISPATCH(DrawDoubles)(view, begin, end, counts.data());
    }
  });
}

template void Serial(const View<float>&, std::span<std::uint32_t>);
template void Serial(const View<double>&, std::span<std::uint32_t>);
template void Tbb(const View<float>&, std::span<std::uint32_t>);
template void Tbb(const View<double>&, std::span<std::uint32_t>);

}  // namespace clgauge::reference::mandelbrot
#endif
