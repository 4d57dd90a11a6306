#include "execute/poison.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "model/case.h"
#include "reference/parallel.h"

namespace clgauge {

void PoisonOnHost(const HostArray& array, std::uint32_t pattern) {
  const std::span<std::uint32_t> words = array.As<std::uint32_t>();
  reference::ForRanges(words.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
    std::fill(words.data() + begin, words.data() + end, pattern);
  });
  const std::span<std::byte> rest = array.bytes().subspan(words.size_bytes());
  if (!rest.empty()) std::memcpy(rest.data(), &pattern, rest.size());
}

std::size_t CanaryBytes(const Device& device) {
  return device.is_simulator ? 0 : std::lcm(kPageBytes, device.buffer_alignment);
}

Canaries::Canaries(const Buffer& buffer, std::size_t bytes)
    : name_(buffer.name), element_bytes_(buffer.element_bytes), count_(buffer.count), words_(bytes / 4) {
  const std::uint64_t seed = Hash("canary " + name_);
  for (std::size_t i = 0; i < words_.size(); ++i) {
    words_[i] = 0x3f800000 | static_cast<std::uint32_t>(RandomBits(seed, i) >> 41);
  }
}

void Canaries::Check(std::span<const std::byte> before, std::span<const std::byte> after) const {
  if (const std::size_t at = FirstChange(after); at < size()) {
    throw StrayWrite("write out of bounds: {}[{}], but it has {} elements", name_,
                     count_ + at / element_bytes_, count_);
  }
  if (const std::size_t at = FirstChange(before); at < size()) {
    throw StrayWrite("write out of bounds: {}[-{}]", name_, DivideUp(size() - at, element_bytes_));
  }
}

std::size_t Canaries::FirstChange(std::span<const std::byte> now) const {
  return static_cast<std::size_t>(std::ranges::mismatch(now, pattern()).in1 - now.begin());
}

}  // namespace clgauge
