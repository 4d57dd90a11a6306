#include "reference/reduction.h"

#include <array>
#include <atomic>
#include <numeric>

#include "reference/parallel.h"

#ifndef HWY_TARGET_INCLUDE  // the first reading
namespace clgauge::reference::reduction {
namespace {

// A thread walks equal parts side by side, so that no addition waits for the one before.
constexpr std::size_t kParts = 4;
constexpr std::size_t kLine = 16;

}  // namespace
}  // namespace clgauge::reference::reduction
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/reduction.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::reduction::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Adds up the first `count` values of each part.
float SumParts(const float* values, std::size_t part_size, std::size_t count) {
  const hn::ScalableTag<float> d;
  std::array<hn::Vec<decltype(d)>, kParts> sums;
  sums.fill(hn::Zero(d));
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    for (std::size_t part = 0; part < kParts; ++part)
      sums[part] += hn::Load(d, values + part * part_size + i);
  }
  for (std::size_t part = 1; part < kParts; ++part) sums[0] += sums[part];
  return hn::GetLane(hn::SumOfLanes(d, sums[0]));
}

}  // namespace clgauge::reference::reduction::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::reduction {

HWY_EXPORT(SumParts);

double Oracle(std::span<const float> values) {
  std::atomic<double> total = 0;
  ForRanges(values.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
    total += std::accumulate(values.data() + begin, values.data() + end, 0.0);
  });
  return total;
}

float Tbb(std::span<const float> values) {
  const std::size_t part_size = values.size() / (kParts * kLine) * kLine;
  const auto leftovers = values.subspan(kParts * part_size);
  std::atomic<float> total = std::reduce(leftovers.begin(), leftovers.end());
  ForEvenShares(part_size, 64 * kLine, [&](std::size_t begin, std::size_t end) {
    total += HWY_DYNAMIC_DISPATCH(SumParts)(&values[begin], part_size, end - begin);
  });
  return total;
}

}  // namespace clgauge::reference::reduction
#endif
