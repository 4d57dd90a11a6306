#pragma once

#include <span>

#include "reference/cache.h"

namespace clgauge::reference::layout {

// Multiplies each mass by its speed. `momenta` is aligned to a cache line.
void Tbb(std::span<const float> masses, std::span<const float> speeds, std::span<float> momenta,
         Stores stores);

}  // namespace clgauge::reference::layout
