#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <random>
#include <span>
#include <vector>

namespace clgauge::reference::atomics {

// What uniform random numbers seldom give a look-up table: edges that crowd towards zero, repeat, or fall on
// a cell's boundary, and values on every edge and on the floats next to it.
struct HardHistogram {
  explicit HardHistogram(std::size_t bins) {
    std::minstd_rand engine(bins);
    while (edges.size() <= bins) {
      const float random = std::uniform_real_distribution(0.0F, 0.999F)(engine);
      const float kinds[] = {random, std::pow(random, 6.0F), std::floor(random * 64) / 64};
      edges.push_back(kinds[edges.size() % 3]);
    }
    std::sort(edges.begin(), edges.end());
    for (const float edge : std::span(edges).first(bins)) {
      values.insert(values.end(), {std::nextafter(edge, 0.0F), edge, std::nextafter(edge, 1.0F)});
    }
    // Devices may flush the denormals beside zero.
    std::erase_if(values, [](float value) { return std::fpclassify(value) == FP_SUBNORMAL; });
    values.push_back(std::nextafter(1.0F, 0.0F));
  }

  std::vector<float> edges{0, 1};
  std::vector<float> values;
};

}  // namespace clgauge::reference::atomics
