#pragma once

#include <span>

namespace clgauge::reference::access {

constexpr double Oracle(double x) { return 2 * x + 1; }

void Tbb(std::span<const float> in, std::span<float> out);

}  // namespace clgauge::reference::access
