#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "model/case.h"

namespace clgauge::families {

// The largest power of two, up to `wanted`, that the device takes as a group whose work-items each need this
// much local memory. At least 1: if even that does not fit, the harness skips the row.
std::size_t GroupSize(const Device& device, std::size_t wanted = 256, std::size_t local_bytes_each = 0);

// The side of the largest square group, up to 16 by 16, that the device takes.
std::size_t SquareGroupSide(const Device& device);

// A GPU that may be a hundred times slower than the largest: one inside a CPU's package, or with little
// memory. The longest launches are shortened for it, since a desktop resets a GPU that is busy for too long.
bool IsSmallGpu(const Device& device);

// A launch of at least `items` work-items, in whole groups.
Launch Cover(std::string kernel, const Extent& items, const Extent& group, std::vector<Argument> arguments);

}  // namespace clgauge::families
