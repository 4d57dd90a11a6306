#include "reference/atomics_table.h"

#include <algorithm>
#include <cmath>

#include "reference/parallel.h"

namespace clgauge::reference::atomics {

BinTable::BinTable(std::span<const float> edges, int cell_bits, std::span<std::uint32_t> words)
    : edges_(edges.data()), words_(words.data()), offset_bits_(kKeyBits - cell_bits) {
  const std::size_t bins = edges.size() - 1;
  const auto cells = static_cast<float>(1U << cell_bits);
  ForRanges(bins, 1024, [&](std::size_t first_bin, std::size_t end_bin) {
    for (std::size_t bin = first_bin; bin < end_bin; ++bin) {
      const float begin = std::ceil(edges[bin] * cells);
      const float end = std::ceil(edges[bin + 1] * cells);
      const auto own = words.subspan(static_cast<std::size_t>(begin), static_cast<std::size_t>(end - begin));
      std::fill(own.begin(), own.end(), static_cast<std::uint32_t>(bin) << offset_bits_);
      if (own.empty() || edges[bin + 1] * cells == end) continue;
      const float key = edges[bin + 1] * kKeyScale;
      const bool crowded = edges[bin + 2] * cells < end || key != std::floor(key);
      own.back() |=
          crowded ? kCrowded : offset_mask() + 1 - (static_cast<std::uint32_t>(key) & offset_mask());
    }
  });
  words.back() = static_cast<std::uint32_t>(bins - 1) << offset_bits_;
}

std::size_t BinTable::Search(const float* edges, std::size_t first_bin, std::size_t last_bin, float value) {
  return static_cast<std::size_t>(std::upper_bound(edges + first_bin + 1, edges + last_bin + 1, value) -
                                  edges - 1);
}

}  // namespace clgauge::reference::atomics
