#pragma once

#include <span>
#include <vector>

// A filter: output i is the sum of weights[k] * in[i + k]. `in` is longer than the output by the weights'
// count.
namespace clgauge::reference::aliasing {

std::vector<double> Oracle(std::span<const float> in, std::span<const float> weights);

void Tbb(std::span<const float> in, std::span<const float> weights, std::span<float> out);

}  // namespace clgauge::reference::aliasing
