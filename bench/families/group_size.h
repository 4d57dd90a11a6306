#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "harness/case.h"

namespace clgauge::families {

// The largest power of two, up to `wanted`, that the device takes as a group whose work-items each need this
// much local memory. At least 1: if even that does not fit, the harness skips the row.
inline std::size_t GroupThatFits(const Device& device, std::size_t wanted, std::size_t local_bytes_each = 0) {
  std::size_t group = std::bit_floor(std::min(wanted, device.max_group_size));
  // Not all of it, since drivers keep a few bytes for themselves.
  while (group > 1 && local_bytes_each > 0 && group * local_bytes_each >= device.local_memory_bytes)
    group /= 2;
  return group;
}

}  // namespace clgauge::families
