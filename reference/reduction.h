#pragma once

#include <span>

namespace clgauge::reference::reduction {

double Oracle(std::span<const float> values);

// The array is aligned to a cache line.
float Tbb(std::span<const float> values);

}  // namespace clgauge::reference::reduction
