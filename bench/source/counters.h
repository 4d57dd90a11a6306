#pragma once

#include <cstddef>
#include <cstdint>

// The memory that an instrumented kernel shares with the host. instrument/runtime.cl is the device's side.
//
// After its own arguments the kernel takes:
//   counters    words of 64 bits, zero at first, as CounterLayout says
//   marks       for each 32 granules of buffers, a word of bits for those read, and one for those written
//   chosen      a hash table of the work-items to sample
//   first item  a ulong: the number of the launch's first work-item, counted from 1 over all launches
// and then the Bounds for each of Instrumented::bounded_parameters.
namespace clgauge::source::counters {

// Buffers and arrays lie in one made-up address space, since a kernel's pointers mean nothing to the host.
inline constexpr unsigned kAddressBits = 40;
inline constexpr std::uint64_t kFirstArray = std::uint64_t{1} << (kAddressBits - 1);
inline constexpr std::uint64_t kArraySpacing = std::uint64_t{1} << 24;

struct Bounds {
  std::uint64_t bytes = 0;    // for a sampler, whether its coordinates are normalized
  std::uint64_t address = 0;  // of a buffer or an image
};

// An item's place is its number modulo kChosenPlaces, or the next free one in steps of kChosenStep.
struct Chosen {
  std::uint64_t item = 0;
  std::uint32_t row = 0;
  std::uint32_t salt = 0;  // work-items with the same one sample the same passes of a loop
};
inline constexpr std::size_t kChosenPlaces = 32771;
inline constexpr std::size_t kChosenStep = 4099;

// The accesses of one site that were held back, and the first of them.
struct Strays {
  std::uint64_t count = 0;
  std::uint64_t x = 0;
  std::uint64_t y = 0;
  std::uint64_t z = 0;
  std::uint64_t object = 0;  // in Instrumented::objects; past its end if unknown
  std::int64_t offset = 0;
  std::uint64_t object_bytes = 0;
};

// Work-groups add to different copies of the blocks' totals, so that they seldom meet.
inline constexpr std::size_t kStripes = 64;

// A pass is one execution of a block, named by the calls and the loops' iterations that led to it. A sampled
// work-item hashes each pass to one of kSlots slots and to a key, and keeps the greatest key of each slot.
// The greatest within a warp is then a fair pick among the warp's passes, and exactly those lanes hold it
// that took part. The key stands above the kAddressBits bits of an address.
inline constexpr std::size_t kSlots = 16;

struct BlockSample {
  std::uint64_t executions;
  std::uint64_t keys[kSlots];
};

inline constexpr std::int64_t kNoStep = INT64_MIN;

struct SiteSample {
  std::uint64_t last_address;  // plus 1
  std::uint64_t keyed_addresses[kSlots];
  std::int64_t steps[kSlots];  // from the work-item's access before
};

// In bytes. In order: spare memory for the accesses that are held back; the stripes; Strays for each site;
// and a row for each sampled work-item. A row holds a word that says that it is taken, then its samples.
struct CounterLayout {
  std::size_t blocks = 0;
  std::size_t sites = 0;
  std::size_t spare_bytes = 0;  // for reads, and as much for writes

  std::size_t StripeBytes() const { return (blocks + 7) / 8 * 64; }  // whole cache lines
  std::size_t Stripe(std::size_t stripe) const { return 2 * spare_bytes + stripe * StripeBytes(); }
  std::size_t StraysOf(std::size_t site) const { return Stripe(kStripes) + site * sizeof(Strays); }
  std::size_t Row(std::size_t row) const { return StraysOf(sites) + row * RowBytes(); }
  std::size_t RowBytes() const { return SiteInRow(sites); }
  std::size_t SiteInRow(std::size_t site) const { return BlockInRow(blocks) + site * sizeof(SiteSample); }
  static std::size_t BlockInRow(std::size_t block) {
    return sizeof(std::uint64_t) + block * sizeof(BlockSample);
  }
};

}  // namespace clgauge::source::counters
