#pragma once

#include <cstddef>
#include <span>

#include "reference/cache.h"

namespace clgauge::reference::transpose {

// Of an n x n matrix. `out` is aligned to a cache line.
void Tbb(std::span<const float> in, std::span<float> out, std::size_t n, Stores stores);

}  // namespace clgauge::reference::transpose
