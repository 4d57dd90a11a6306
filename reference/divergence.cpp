#include "reference/divergence.h"

#include <algorithm>
#include <bit>

#include "reference/parallel.h"

namespace clgauge::reference::divergence {
namespace {

// Steps through a block of elements together, since one element alone would wait for each product.
template <typename Step>
void Scramble(std::span<std::uint32_t> values, std::size_t steps, Step step) {
  constexpr std::size_t kBlock = 1024;
  ForRanges(values.size(), kBlock, [&](std::size_t begin, std::size_t end) {
    for (; begin < end; begin += kBlock) {
      const auto block = values.subspan(begin, std::min(kBlock, end - begin));
      for (std::size_t i = 0; i < steps; ++i) std::ranges::transform(block, block.begin(), step);
    }
  });
}

}  // namespace

std::vector<std::uint32_t> Oracle(std::span<const std::uint32_t> in, std::size_t steps) {
  std::vector<std::uint32_t> out(in.begin(), in.end());
  const std::size_t middle = (in.size() + 1) / 2;
  Scramble(std::span(out).first(middle), steps,
           [](std::uint32_t x) { return (x ^ 0x5bd1e995U) * 0x9e3779b1U; });
  Scramble(std::span(out).subspan(middle), steps,
           [](std::uint32_t x) { return std::rotl(x, 13) * 0x85ebca6bU; });
  return out;
}

}  // namespace clgauge::reference::divergence
