#include "families/launch_shapes.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace clgauge::families {

std::size_t GroupSize(const Device& device, std::size_t wanted, std::size_t local_bytes_each) {
  std::size_t group = std::bit_floor(std::min(wanted, device.max_group_size));
  if (local_bytes_each == 0) return group;
  // Never all of it, since drivers keep a few bytes for themselves.
  while (group > 1 && group * local_bytes_each >= device.local_memory_bytes) group /= 2;
  return group;
}

std::size_t SquareGroupSide(const Device& device) {
  return std::size_t{1} << (std::countr_zero(GroupSize(device)) / 2);
}

bool IsSmallGpu(const Device& device) {
  return !device.is_cpu() &&
         (device.shares_host_memory || device.global_memory_bytes <= std::size_t{4} << 30);
}

Launch Cover(std::string kernel, const Extent& items, const Extent& group, std::vector<Argument> arguments) {
  Extent global(items.size());
  std::transform(items.begin(), items.end(), group.begin(), global.begin(), RoundUp);
  return {std::move(kernel), global, group, std::move(arguments)};
}

}  // namespace clgauge::families
