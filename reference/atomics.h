#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// Histograms with uneven bins. Values lie in [0, 1). The edges rise from 0 to 1, and bin b holds the values
// with edges[b] <= value < edges[b + 1].
namespace clgauge::reference::atomics {

inline constexpr int kMostCellBits = 24;  // a float tells no more cells apart
inline constexpr std::int64_t kMostBins = 1 << kMostCellBits;

// The base-2 logarithm of the cells in a look-up table that has at least that many, as far as it can.
int CellBitsFor(std::size_t cells);

std::vector<std::uint32_t> Oracle(std::span<const float> values, std::span<const float> edges);

// The scratch memory of a CPU's method, which kernels/atomics_table.cl and atomics_cpu.cl explain.
struct CpuLayout {
  static constexpr std::size_t kCopies = 2;

  explicit CpuLayout(std::size_t bins);

  std::size_t table_words() const { return (std::size_t{1} << cell_bits) + 1; }

  int cell_bits;
  std::size_t pitch;  // words from one thread's histogram to the next
};

// `table` has CpuLayout's table_words(), and `histograms` its pitch for each of TBB's threads.
void Tbb(std::span<const float> values, std::span<const float> edges, std::span<std::uint32_t> counts,
         std::span<std::uint32_t> table, std::span<std::uint32_t> histograms);

}  // namespace clgauge::reference::atomics
