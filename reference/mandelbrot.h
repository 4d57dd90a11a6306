#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace clgauge::reference::mandelbrot {

// A pixel's count is the number of steps z = z^2 + c, from z = 0, that begin with |z| <= 2; at most this.
constexpr std::uint32_t kSteps = 200;

// How many rows a CPU works on at once: enough to keep two multiply-add units busy.
constexpr std::size_t kBandRows = 4;

// A picture of n by n pixels, stored by rows, where c = (left + column * pitch, top + row * pitch).
// It holds the whole set, off centre, so that a picture upside down is a different one.
template <typename Real>
struct View {
  explicit View(std::size_t side)
      : n(side),
        pitch(Real{2.5} / static_cast<Real>(side)),
        left(pitch / 2 - 2),
        top(pitch / 2 - Real{1.1875}) {}

  std::size_t n;
  Real pitch;
  Real left;
  Real top;
};

// The textbook loop on one thread. Real is float or double, here and below.
template <typename Real>
void Serial(const View<Real>& view, std::span<std::uint32_t> counts);

// Threads and vectors: the method of `in_vectors` in kernels/mandelbrot.cl.
template <typename Real>
void Tbb(const View<Real>& view, std::span<std::uint32_t> counts);

}  // namespace clgauge::reference::mandelbrot
