#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// One launch of a kernel, as the host sees it. This is all that a contract can ask about.
namespace clgauge::contract {

inline constexpr std::size_t kMostDimensions = 3;

struct NdRange {
  using Sizes = std::array<std::size_t, kMostDimensions>;

  std::size_t dimensions = 1;  // the sizes beyond them are not read
  Sizes global{};
  Sizes local{};  // zeros: the driver chooses
  Sizes offset{};

  bool has_local() const { return local[0] != 0; }
  bool operator==(const NdRange&) const = default;
};

// The bytes that a buffer or an image covers. Local memory has a size alone, and a null buffer has none.
struct Memory {
  std::uintptr_t root = 0;  // tells the allocations apart; 0 for all of the host's memory
  std::size_t begin = 0;    // within the root; in the host's memory, the address
  std::size_t bytes = 0;
};

struct CallArgument {
  std::span<const std::byte> value;  // of one that is passed by value
  Memory memory;
};

struct Call {
  NdRange range;
  std::span<const CallArgument> arguments;
};

}  // namespace clgauge::contract
