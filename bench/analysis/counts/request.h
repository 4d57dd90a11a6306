#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

// What one request costs: the lanes of a warp each access `bytes` at one of these addresses, which are
// sorted.
namespace clgauge::analysis {

// The blocks of memory, aligned and of this size, that the request touches.
std::size_t BlocksTouched(const std::vector<std::uint64_t>& addresses, std::size_t bytes,
                          std::size_t block_bytes);

// Local memory serves one word from each of its banks in a pass. This gives the passes needed, over the
// fewest that so many words could take.
double BankPasses(const std::vector<std::uint64_t>& addresses, std::size_t bytes);

std::size_t MostAtOneAddress(const std::vector<std::uint64_t>& addresses);

}  // namespace clgauge::analysis
