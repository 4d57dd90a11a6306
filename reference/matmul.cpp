#include "reference/matmul.h"

#include <algorithm>

#include "reference/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/matmul.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::matmul::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr std::size_t kLanes = hn::MaxLanes(kFloats);
constexpr std::size_t kRows = CpuBlocking::kBlockRows;
constexpr std::size_t kVectors = CpuBlocking::BlockVectors(kLanes);
constexpr std::size_t kBlockWidth = kVectors * kLanes;
constexpr std::size_t kDepth = CpuBlocking::kPanelDepth;

// Copies the columns of B that one block needs, with zeros where the matrix ends.
void Pack(const float* b, std::size_t n, std::size_t columns, std::size_t depth, float* packed) {
  for (std::size_t k = 0; k < depth; ++k, b += n, packed += kBlockWidth) {
    if (columns >= kBlockWidth) {
      hwy::CopyBytes<kBlockWidth * sizeof(float)>(b, packed);
    } else {
      std::fill(std::copy_n(b, columns, packed), packed + kBlockWidth, 0.0F);
    }
  }
}

// Where the matrix ends, the last row is computed again: that costs less than a test in the inner loop.
HWY_NOINLINE void MultiplyBlock(const float* a, std::size_t n, std::size_t rows, std::size_t depth,
                                const float* packed, float* block) {
  const float* a_rows[kRows];
  for (std::size_t i = 0; i < kRows; ++i) a_rows[i] = a + std::min(i, rows - 1) * n;

  hn::Vec<decltype(kFloats)> sums[kRows * kVectors];
#pragma GCC unroll 24
  for (auto& sum : sums) sum = hn::Zero(kFloats);
  for (std::size_t k = 0; k < depth; ++k, packed += kBlockWidth) {
#pragma GCC unroll 24
    for (std::size_t i = 0; i < kRows * kVectors; ++i) {
      const auto factor = hn::Set(kFloats, a_rows[i / kVectors][k]);
      sums[i] = hn::MulAdd(factor, hn::Load(kFloats, packed + i % kVectors * kLanes), sums[i]);
    }
  }
#pragma GCC unroll 24
  for (std::size_t i = 0; i < kRows * kVectors; ++i) hn::Store(sums[i], kFloats, block + i * kLanes);
}

void WriteRow(const float* sums, std::size_t columns, bool add, float* c) {
  if (columns >= kBlockWidth) {
    for (std::size_t j = 0; j < kBlockWidth; j += kLanes) {
      const auto sum = hn::Load(kFloats, sums + j);
      hn::StoreU(add ? hn::Add(sum, hn::LoadU(kFloats, c + j)) : sum, kFloats, c + j);
    }
  } else {
    for (std::size_t j = 0; j < columns; ++j) c[j] = add ? sums[j] + c[j] : sums[j];
  }
}

void MultiplyStrip(const Factors& factors, std::size_t top, std::size_t bottom, std::size_t left, float* c) {
  HWY_ALIGN float panel[CpuBlocking::kPanelWidth * kDepth];
  HWY_ALIGN float block[kRows * kBlockWidth];
  const std::size_t n = factors.n;
  const std::size_t right = std::min(left + CpuBlocking::kPanelWidth, n);

  for (std::size_t k = 0; k < n; k += kDepth) {
    const std::size_t depth = std::min(kDepth, n - k);
    for (std::size_t column = left; column < right; column += kBlockWidth) {
      Pack(&factors.b[k * n + column], n, right - column, depth, &panel[(column - left) * kDepth]);
    }
    for (std::size_t row = top; row < bottom; row += kRows) {
      const std::size_t rows = std::min(kRows, bottom - row);
      for (std::size_t column = left; column < right; column += kBlockWidth) {
        MultiplyBlock(&factors.a[row * n + k], n, rows, depth, &panel[(column - left) * kDepth], block);
        for (std::size_t i = 0; i < rows; ++i) {
          WriteRow(&block[i * kBlockWidth], right - column, k > 0, &c[(row + i) * n + column]);
        }
      }
    }
  }
}

}  // namespace
}  // namespace clgauge::reference::matmul::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::matmul {
namespace {

HWY_EXPORT(MultiplyStrip);

std::size_t DivideUp(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

// Each strip packs its panels anew, so tall strips are best, as long as every thread gets several tasks and
// the strip's rows of A fit in the shared cache.
std::size_t StripRows(std::size_t n, std::size_t panels, std::size_t threads) {
  constexpr std::size_t kTasksPerThread = 4;
  constexpr std::size_t kTallestStrip = 1024;
  const std::size_t strips =
      std::max(DivideUp(n, kTallestStrip), DivideUp(kTasksPerThread * threads, panels));
  return DivideUp(n, strips * CpuBlocking::kBlockRows) * CpuBlocking::kBlockRows;
}

}  // namespace

CpuBlocking::CpuBlocking(std::size_t n, std::size_t threads)
    : panels(DivideUp(n, kPanelWidth)),
      strip_rows(StripRows(n, panels, threads)),
      strips(DivideUp(n, strip_rows)) {}

void Serial(const Factors& factors, std::span<float> product) {
  const auto& [a, b, n] = factors;
  std::ranges::fill(product, 0.0F);
  for (std::size_t row = 0; row < n; ++row) {
    for (std::size_t k = 0; k < n; ++k) {
      const float factor = a[row * n + k];
      for (std::size_t column = 0; column < n; ++column)
        product[row * n + column] += factor * b[k * n + column];
    }
  }
}

void Tbb(const Factors& factors, std::span<float> product) {
  const CpuBlocking blocking(factors.n, ThreadCount());
  ForRanges(blocking.strips * blocking.panels, 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t task = begin; task < end; ++task) {
      const std::size_t top = task / blocking.panels * blocking.strip_rows;
      const std::size_t bottom = std::min(top + blocking.strip_rows, factors.n);
      const std::size_t left = task % blocking.panels * CpuBlocking::kPanelWidth;
      HWY_DYNAMIC_DISPATCH(MultiplyStrip)(factors, top, bottom, left, product.data());
    }
  });
}

}  // namespace clgauge::reference::matmul
#endif
