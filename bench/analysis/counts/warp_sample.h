#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "model/step.h"
#include "source/counters.h"

namespace clgauge::analysis {

// The warps of a kernel's launches whose work-items record what they do, each in a row of its own.
struct WarpSample {
  struct Warp {
    std::size_t first_row = 0;
    std::size_t lanes = 0;
  };

  std::vector<Warp> warps;
  // For each row, that of the next work-item in each dimension, if it has one.
  std::vector<std::array<std::optional<std::size_t>, 3>> neighbours;
  std::vector<source::counters::Chosen> table;  // for the device

  std::size_t rows() const { return neighbours.size(); }
};

// Spreads about `wanted` warps evenly over the launches, or takes all if there are no more.
WarpSample SampleWarps(const std::vector<Launch>& launches, std::size_t wanted, std::size_t lanes);

}  // namespace clgauge::analysis
