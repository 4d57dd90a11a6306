#pragma once

#include <cstddef>
#include <vector>

#include "model/family.h"

// What the files of this family share. Its buffers are the grids "in" and "out".
namespace clgauge::families::stencil {

// Runs the passes one after another. Their first two arguments are added here, so that each reads what the
// last one wrote, and the last of all writes the output.
Method Chain(Program program, std::size_t n, std::vector<Launch> passes);

Method Tuned(const Point& at, const Device& device);

Family Describe();

// stencil_temporal.cpp
Method Temporal(const Point& at, const Device& device);

}  // namespace clgauge::families::stencil
