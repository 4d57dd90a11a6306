#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace clgauge::reference::atomics {

// Finds a value's bin with one look-up. kernels/atomics_table.cl explains the words.
class BinTable {
 public:
  static constexpr int kKeyBits = 31;
  static constexpr float kKeyScale = 0x1p31F;

  // Fills `words`, which has 2^cell_bits + 1 of them. Both spans must outlive the table.
  BinTable(std::span<const float> edges, int cell_bits, std::span<std::uint32_t> words);

  int offset_bits() const { return offset_bits_; }
  std::uint32_t offset_mask() const { return (1U << offset_bits_) - 1; }

  // For a value whose key is already split.
  std::size_t Find(std::size_t cell, std::uint32_t offset, const float& value) const {
    const std::uint32_t word = words_[cell];
    if ((word & kCrowded) != 0) [[unlikely]] {
      return Search(edges_, FirstBin(cell), FirstBin(cell + 1), value);
    }
    return (word + offset) >> offset_bits_;
  }

  std::size_t Find(float value) const {
    const auto key = static_cast<std::uint32_t>(value * kKeyScale);
    return Find(key >> offset_bits_, key & offset_mask(), value);
  }

 private:
  static constexpr std::uint32_t kCrowded = 1U << kKeyBits;

  // Out of line, so that loops around Find() stay small.
  static std::size_t Search(const float* edges, std::size_t first_bin, std::size_t last_bin, float value);

  std::size_t FirstBin(std::size_t cell) const { return (words_[cell] & ~kCrowded) >> offset_bits_; }

  const float* edges_;
  const std::uint32_t* words_;
  int offset_bits_;
};

}  // namespace clgauge::reference::atomics
