#include "counts/request.h"

#include <algorithm>
#include <array>

#include "model/case.h"

namespace clgauge::analysis {
namespace {

constexpr std::size_t kBanks = 32;
constexpr std::size_t kBankBytes = 4;

// Calls `visit` with each run of blocks, from the first to before the end, that no earlier run held.
template <typename Visit>
void ForEachRun(const std::vector<std::uint64_t>& addresses, std::size_t bytes, std::size_t block_bytes,
                Visit visit) {
  std::uint64_t reached = 0;
  for (const std::uint64_t address : addresses) {
    const std::uint64_t end = DivideUp(address + bytes, block_bytes);
    visit(std::max(reached, address / block_bytes), end);
    reached = end;
  }
}

}  // namespace

std::size_t BlocksTouched(const std::vector<std::uint64_t>& addresses, std::size_t bytes,
                          std::size_t block_bytes) {
  std::size_t blocks = 0;
  ForEachRun(addresses, bytes, block_bytes,
             [&](std::uint64_t first, std::uint64_t end) { blocks += end - first; });
  return blocks;
}

double BankPasses(const std::vector<std::uint64_t>& addresses, std::size_t bytes) {
  std::array<std::size_t, kBanks> words{};
  ForEachRun(addresses, bytes, kBankBytes, [&](std::uint64_t first, std::uint64_t end) {
    for (std::uint64_t word = first; word < end; ++word) ++words[word % kBanks];
  });
  const std::size_t fewest = DivideUp(BlocksTouched(addresses, bytes, kBankBytes), kBanks);
  return static_cast<double>(std::ranges::max(words)) / static_cast<double>(fewest);
}

std::size_t MostAtOneAddress(const std::vector<std::uint64_t>& addresses) {
  std::ptrdiff_t most = 0;
  for (auto run = addresses.begin(); run != addresses.end();) {
    const auto end = std::upper_bound(run, addresses.end(), *run);
    most = std::max(most, end - run);
    run = end;
  }
  return static_cast<std::size_t>(most);
}

}  // namespace clgauge::analysis
