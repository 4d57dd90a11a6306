#include "reference/contention.h"

#include <algorithm>
#include <mutex>

#include "reference/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/contention.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::contention::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Adds each row of `width` values to `sums`. The last row may be short.
void AddRows(const float* values, std::size_t count, std::size_t width, float* HWY_RESTRICT sums) {
  const hn::ScalableTag<float> d;
  for (std::size_t first = 0; first < count; first += width) {
    const float* row = values + first;
    const std::size_t length = std::min(width, count - first);
    std::size_t i = 0;
    for (; i + hn::Lanes(d) <= length; i += hn::Lanes(d)) {
      hn::StoreU(hn::Add(hn::LoadU(d, sums + i), hn::LoadU(d, row + i)), d, sums + i);
    }
    for (; i < length; ++i) sums[i] += row[i];
  }
}

}  // namespace clgauge::reference::contention::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::contention {

HWY_EXPORT(AddRows);

std::vector<double> Oracle(std::span<const float> values, std::size_t slots) {
  std::vector<double> totals(slots);
  for (std::size_t i = 0; i < values.size(); ++i) totals[i % slots] += values[i];
  return totals;
}

void Tbb(std::span<const float> values, std::span<float> totals) {
  // Few slots are repeated along a row, until it is long enough for vectors.
  constexpr std::size_t kShortestRow = 512;
  const std::size_t width = (kShortestRow + totals.size() - 1) / totals.size() * totals.size();
  std::mutex totals_mutex;
  ForEvenShares(values.size(), 16 * width, [&](std::size_t begin, std::size_t end) {
    std::vector<float> sums(width);
    HWY_DYNAMIC_DISPATCH(AddRows)(&values[begin], end - begin, width, sums.data());
    const std::scoped_lock lock(totals_mutex);
    HWY_DYNAMIC_DISPATCH(AddRows)(sums.data(), width, totals.size(), totals.data());
  });
}

}  // namespace clgauge::reference::contention
#endif
