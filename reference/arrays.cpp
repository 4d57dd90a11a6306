#include "reference/arrays.h"

#include <algorithm>
#include <array>
#include <vector>

#include "reference/congruence.h"
#include "reference/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/arrays.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/aligned_allocator.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::arrays::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Items run in batches, with their arrays as the columns of one table.
constexpr std::uint32_t kColumns = 32;
using Row = std::array<std::uint32_t, kColumns>;
using Tag = hn::CappedTag<std::uint32_t, kColumns>;

// Equal indices make each update one row of the table.
void UpdateRows(Shape shape, std::uint32_t state, Row keys, std::uint32_t* HWY_RESTRICT table) {
  const Tag d;
  for (std::uint32_t update = 0; update < shape.updates; ++update) {
    state = kRandomStep(state);
    std::uint32_t* row = table + IndexOf(state, shape.length) * kColumns;
    for (std::size_t i = 0; i < kColumns; i += hn::Lanes(d)) {
      const auto amount = hn::Xor(hn::Set(d, state), hn::LoadU(d, &keys[i]));
      hn::Store(hn::Add(hn::Load(d, row + i), amount), d, row + i);
    }
  }
}

// Indices and amounts come from vectors. The additions are scalar, since few CPUs scatter any faster. They
// are a step behind, which gives the vectors time to reach memory, from where a lane is cheapest to fetch.
void UpdateCells(Shape shape, Row states, Row keys, std::uint32_t* HWY_RESTRICT table) {
  const Tag d;
  HWY_ALIGN std::array<Row, 2> rows{};
  HWY_ALIGN std::array<Row, 2> amounts{};
  for (std::uint32_t update = 0; update <= shape.updates; ++update) {
    const std::size_t now = update % 2;
    for (std::size_t i = 0; i < kColumns; i += hn::Lanes(d)) {
      const auto product = hn::Mul(hn::LoadU(d, &states[i]), hn::Set(d, kRandomStep.multiplier));
      const auto state = hn::Add(product, hn::Set(d, kRandomStep.increment));
      const auto index = hn::ShiftRight<16>(hn::Mul(hn::ShiftRight<16>(state), hn::Set(d, shape.length)));
      hn::StoreU(state, d, &states[i]);
      hn::Store(hn::Mul(index, hn::Set(d, kColumns)), d, &rows[1 - now][i]);
      hn::Store(hn::Xor(state, hn::LoadU(d, &keys[i])), d, &amounts[1 - now][i]);
    }
    HWY_UNROLL(32)
    for (std::size_t i = 0; i < kColumns; ++i) table[rows[now][i] + i] += amounts[now][i];
  }
}

Row Checksums(Shape shape, Row keys, const std::uint32_t* table) {
  const Tag d;
  for (std::size_t row = 0; row < shape.length; ++row) {
    for (std::size_t i = 0; i < kColumns; i += hn::Lanes(d)) {
      const auto shifted = hn::Mul(hn::LoadU(d, &keys[i]), hn::Set(d, kChecksumBase));
      hn::StoreU(hn::Add(shifted, hn::Load(d, table + row * kColumns + i)), d, &keys[i]);
    }
  }
  return keys;
}

void RunItems(Shape shape, const std::uint32_t* seeds, const std::uint32_t* keys, std::uint32_t* checksums,
              std::size_t count) {
  const auto table = hwy::AllocateAligned<std::uint32_t>(shape.length * kColumns);
  for (std::size_t first = 0; first < count; first += kColumns) {
    const std::size_t used = std::min<std::size_t>(kColumns, count - first);
    Row batch_seeds{};
    Row batch_keys{};
    std::copy_n(seeds + first, used, batch_seeds.begin());
    std::copy_n(keys + first, used, batch_keys.begin());
    std::fill_n(table.get(), shape.length * kColumns, 0);
    if (std::equal(seeds + first + 1, seeds + first + used, seeds + first)) {
      UpdateRows(shape, seeds[first], batch_keys, table.get());
    } else {
      UpdateCells(shape, batch_seeds, batch_keys, table.get());
    }
    std::copy_n(Checksums(shape, batch_keys, table.get()).begin(), used, checksums + first);
  }
}

}  // namespace clgauge::reference::arrays::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::arrays {

HWY_EXPORT(RunItems);

std::uint32_t Oracle(Shape shape, std::uint32_t seed, std::uint32_t key) {
  std::vector<std::uint32_t> array(shape.length);
  std::uint32_t state = seed;
  for (std::uint32_t update = 0; update < shape.updates; ++update) {
    state = kRandomStep(state);
    array[IndexOf(state, shape.length)] += state ^ key;
  }
  std::uint32_t checksum = key;
  for (const std::uint32_t counter : array) checksum = checksum * kChecksumBase + counter;
  return checksum;
}

void Tbb(Shape shape, std::span<const std::uint32_t> seeds, std::span<const std::uint32_t> keys,
         std::span<std::uint32_t> checksums) {
  ForEvenShares(seeds.size(), HWY_NAMESPACE::kColumns, [&](std::size_t begin, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(RunItems)(shape, &seeds[begin], &keys[begin], &checksums[begin], end - begin);
  });
}

}  // namespace clgauge::reference::arrays
#endif
