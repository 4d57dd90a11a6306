#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace clgauge::reference::divergence {

// Scrambles each element `steps` times: the first half, rounded up, in one way and the rest in another.
std::vector<std::uint32_t> Oracle(std::span<const std::uint32_t> in, std::size_t steps);

}  // namespace clgauge::reference::divergence
