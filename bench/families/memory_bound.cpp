#include "families/memory_bound.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "model/machine.h"

namespace clgauge::families {

std::size_t LargeCount(const Device& device) {
  constexpr std::size_t kOnGpus = std::size_t{1} << 30;
  const std::size_t wanted = device.is_cpu() ? std::bit_ceil(BeyondCacheBytes(device) / 2) : kOnGpus;
  // Some families take several such arrays, or twice the size.
  const std::size_t room = std::min(device.max_buffer_bytes / 2, device.global_memory_bytes / 8);
  return std::bit_floor(std::min(wanted, room)) / sizeof(float);
}

std::size_t LargeCountAlone(const Device& device) { return LargeCount(device) * (device.is_cpu() ? 2 : 1); }

std::size_t RoundSide(const Device& device) {
  return std::size_t{1} << (std::bit_width(LargeCount(device)) / 2);
}

std::size_t LargeSide(const Device& device) {
  return device.is_cpu() ? RoundSide(device) * 3 / 2 : RoundSide(device);
}

std::size_t CpuItems(const Device& device, std::size_t floats) {
  constexpr std::size_t kLeastFloats = 1 << 12;
  return std::min(4 * device.compute_units, DivideUp(floats, kLeastFloats));
}

bool WantsStreamingStores(const Device& device, std::size_t bytes) {
  if (!device.is_cpu()) return false;
  // Intel's runtime reports the size of an inner cache.
  return device.cache_bytes == 0 || bytes > std::max(device.cache_bytes, HostAsDevice().cache_bytes);
}

Program StreamingProgram(const Device& device, std::size_t bytes) {
  return {Defines({{"STREAMING_STORES", WantsStreamingStores(device, bytes)}})};
}

reference::Stores HostStores(std::size_t bytes) {
  return WantsStreamingStores(HostAsDevice(), bytes) ? reference::Stores::kStreaming
                                                     : reference::Stores::kCached;
}

Launch InQuadsOrLines(std::size_t n, const Device& device, std::vector<Argument> arguments) {
  if (device.is_cpu()) return Cover("in_lines", {CpuItems(device, n)}, {1}, std::move(arguments));
  return Cover("in_quads", {std::max(n / 4, n % 4)}, {GroupSize(device)}, std::move(arguments));
}

Launch CoverWithQuads(std::string kernel, std::size_t n, std::size_t rows, const Device& device,
                      std::vector<Argument> arguments) {
  const bool skewed = n % 4 != 0;  // a row's quads then start up to three cells before it
  // Skewed blocks are slow at the border, and hold up fewer others in a narrow group.
  const std::size_t across = GroupSize(device, skewed ? 32 : 64);
  return Cover(std::move(kernel), {DivideUp(skewed ? n + 3 : n, 4), DivideUp(n, rows)},
               {across, GroupSize(device, 128) / across}, std::move(arguments));
}

}  // namespace clgauge::families
