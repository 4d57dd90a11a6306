#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/buffer.h"
#include "model/device.h"

// The patterns that show what a kernel has left unwritten, and what it has written that it should not.
namespace clgauge {

// The first is NaN as float and as double. The second differs in every byte and is next to zero, so that
// neither an integer nor what is computed from poison comes out alike under both.
inline constexpr std::array<std::uint32_t, 2> kPoisons{0x7ff9a5c3, 0x0b1d2e47};

void PoisonOnHost(const HostArray& array, std::uint32_t pattern);

inline constexpr std::size_t kPageBytes = 4096;

// The canaries on each side of a buffer. A multiple of the driver's alignment for sub-buffers.
std::size_t CanaryBytes(const Device& device);

// The bytes on both sides of a buffer. They read as random numbers near 1, and differ between buffers, so
// that neither an update in place nor a copy from another buffer's canary leaves them as they were.
class Canaries {
 public:
  Canaries(const Buffer& buffer, std::size_t bytes);

  std::span<const std::byte> pattern() const { return std::as_bytes(std::span(words_)); }
  std::size_t size() const { return pattern().size(); }

  // Throws StrayWrite.
  void Check(std::span<const std::byte> before, std::span<const std::byte> after) const;

 private:
  std::size_t FirstChange(std::span<const std::byte> now) const;

  std::string name_;
  std::size_t element_bytes_;
  std::size_t count_;
  std::vector<std::uint32_t> words_;
};

}  // namespace clgauge
