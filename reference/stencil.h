#pragma once

#include <cstddef>
#include <span>

#include "reference/cache.h"

// Jacobi sweeps over an n x n grid: every cell becomes the mean of its four neighbours, with zeros around the
// grid.
namespace clgauge::reference::stencil {

// Arrays are aligned to a cache line. A single step needs no `spare`.
struct Sweeps {
  std::size_t n = 0;
  std::size_t steps = 0;
  std::span<const float> in;
  std::span<float> out;
  std::span<float> spare;
};

// Computed in doubles, and rounded once at the end.
void Oracle(std::span<const float> in, std::size_t n, std::size_t steps, std::span<float> out);

void Serial(const Sweeps& sweeps);

// Takes several steps in each pass over memory.
void Tbb(const Sweeps& sweeps, Stores stores);
std::size_t TbbPasses(std::size_t steps);

}  // namespace clgauge::reference::stencil
