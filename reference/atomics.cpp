#include "reference/atomics.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <mutex>

#include "reference/atomics_table.h"
#include "reference/cache.h"
#include "reference/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/atomics.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include "reference/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::atomics::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using vectors::HWY_NAMESPACE::All;
using vectors::HWY_NAMESPACE::kFloats;
using vectors::HWY_NAMESPACE::kLanes;

// The arithmetic goes in vectors, which leaves the scalar loop little but the look-up and the count.
void Count(std::span<const float> values, BinTable table, std::uint32_t* HWY_RESTRICT histogram) {
  constexpr std::size_t kBatch = 256;
  constexpr std::size_t kCopies = CpuLayout::kCopies;
  const hn::ScalableTag<std::int32_t> ints;
  const auto offset_mask = hn::Set(ints, static_cast<std::int32_t>(table.offset_mask()));
  HWY_ALIGN std::array<std::int32_t, kBatch> cells;
  HWY_ALIGN std::array<std::int32_t, kBatch> offsets;
  for (; values.size() >= kBatch; values = values.subspan(kBatch)) {
    for (std::size_t i = 0; i < kBatch; i += kLanes) {
      hwy::Prefetch(values.data() + i + kPrefetchDistance);
      const auto keys = hn::ConvertTo(ints, hn::LoadU(kFloats, &values[i]) * All(BinTable::kKeyScale));
      hn::Store(hn::ShiftRightSame(keys, table.offset_bits()), ints, &cells[i]);
      hn::Store(hn::And(keys, offset_mask), ints, &offsets[i]);
    }
    const auto bin_at = [&](std::size_t i) HWY_ATTR {
      return table.Find(static_cast<std::uint32_t>(cells[i]), offsets[i], values[i]);
    };
    static_assert(kCopies == 2);
    for (std::size_t i = 0; i < kBatch; i += 2) {
      ++histogram[bin_at(i) * kCopies];
      ++histogram[bin_at(i + 1) * kCopies + 1];
    }
  }
  for (const float value : values) ++histogram[table.Find(value) * kCopies];
}

}  // namespace
}  // namespace clgauge::reference::atomics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::atomics {

HWY_EXPORT(Count);

int CellBitsFor(std::size_t cells) {
  return std::min(static_cast<int>(std::bit_width(cells - 1)), kMostCellBits);
}

std::vector<std::uint32_t> Oracle(std::span<const float> values, std::span<const float> edges) {
  std::vector<std::uint32_t> counts(edges.size() - 1);
  std::mutex mutex;
  ForEvenShares(values.size(), counts.size(), [&](std::size_t begin, std::size_t end) {
    std::vector<std::uint32_t> own(counts.size());
    for (const float value : values.subspan(begin, end - begin)) {
      ++own[std::upper_bound(edges.begin(), edges.end(), value) - edges.begin() - 1];
    }
    const std::scoped_lock lock(mutex);
    std::transform(own.begin(), own.end(), counts.begin(), counts.begin(), std::plus());
  });
  return counts;
}

// With eight cells to a bin, under 1% of them are crowded. The gap keeps threads off each other's cache
// lines.
CpuLayout::CpuLayout(std::size_t bins)
    : cell_bits(CellBitsFor(std::max<std::size_t>(8 * bins, 2048))), pitch(bins * kCopies + 64) {}

void Tbb(std::span<const float> values, std::span<const float> edges, std::span<std::uint32_t> counts,
         std::span<std::uint32_t> table, std::span<std::uint32_t> histograms) {
  const CpuLayout layout(counts.size());
  const BinTable bin_table(edges, layout.cell_bits, table);
  const std::size_t shares = histograms.size() / layout.pitch;
  ForEvenShares(shares, 1, [&](std::size_t first_share, std::size_t end_share) {
    for (std::size_t share = first_share; share < end_share; ++share) {
      const auto own = histograms.subspan(share * layout.pitch, layout.pitch);
      std::fill(own.begin(), own.end(), 0);
      const std::size_t begin = values.size() * share / shares;
      const std::size_t end = values.size() * (share + 1) / shares;
      HWY_DYNAMIC_DISPATCH(Count)(values.subspan(begin, end - begin), bin_table, own.data());
    }
  });
  ForRanges(counts.size(), 1024, [&](std::size_t begin, std::size_t end) {
    std::fill_n(&counts[begin], end - begin, 0);
    for (std::size_t share = 0; share < shares; ++share) {
      for (std::size_t i = begin * CpuLayout::kCopies; i < end * CpuLayout::kCopies; ++i) {
        counts[i / CpuLayout::kCopies] += histograms[share * layout.pitch + i];
      }
    }
  });
}

}  // namespace clgauge::reference::atomics
#endif
