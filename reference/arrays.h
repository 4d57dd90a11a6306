#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// Each item adds to a cleared array of its own, at indices that follow from its seed and by amounts that
// follow from its key. Its result is a checksum of the array.
namespace clgauge::reference::arrays {

inline constexpr std::uint32_t kChecksumBase = 31;

constexpr std::uint32_t IndexOf(std::uint32_t state, std::uint32_t length) {
  return (state >> 16) * length >> 16;
}

struct Shape {
  std::uint32_t length = 0;  // at most 65536
  std::uint32_t updates = 0;
};

std::uint32_t Oracle(Shape shape, std::uint32_t seed, std::uint32_t key);

void Tbb(Shape shape, std::span<const std::uint32_t> seeds, std::span<const std::uint32_t> keys,
         std::span<std::uint32_t> checksums);

}  // namespace clgauge::reference::arrays
