#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "families/launch_shapes.h"
#include "model/case.h"
#include "reference/cache.h"

// Sizes and shapes that the families limited by memory share.
namespace clgauge::families {

inline constexpr std::size_t kLineFloats = 16;  // LINE in kernels/cache_line.cl

// A power of two: the floats in each of two arrays that together are far too large for the device's caches,
// as far as its memory allows. On a GPU, a pass over them also dwarfs the launch.
std::size_t LargeCount(const Device& device);

// The same for an array that must leave the caches by itself.
std::size_t LargeCountAlone(const Device& device);

// A power of two: the side of a square of about that many.
std::size_t RoundSide(const Device& device);

// The side of a grid that is safely beyond the caches. A CPU reports one last cache, but may have several.
std::size_t LargeSide(const Device& device);

// What reading one n x n grid of floats and writing another moves.
constexpr std::size_t GridCopyBytes(std::size_t n) { return 2 * n * n * sizeof(float); }

// How many work-items a CPU kernel should share `floats` of work among: a few for each core, which evens out
// their progress, but none with too little to pay for its start.
std::size_t CpuItems(const Device& device, std::size_t floats);

// Whether to set STREAMING_STORES of kernels/cache_line.cl, for a kernel that touches this many bytes.
bool WantsStreamingStores(const Device& device, std::size_t bytes);

// The family's own program, with that choice as its only option.
Program StreamingProgram(const Device& device, std::size_t bytes);

// The same choice for a baseline on the host.
reference::Stores HostStores(std::size_t bytes);

// A tuned pass over n floats. On a GPU it launches `in_quads`, with a work-item for every four; on a CPU,
// `in_lines`, with CpuItems().
Launch InQuadsOrLines(std::size_t n, const Device& device, std::vector<Argument> arguments);

// For kernels/grid_quads.cl: the work-items that cover an n x n grid, in blocks of `rows` quads.
Launch CoverWithQuads(std::string kernel, std::size_t n, std::size_t rows, const Device& device,
                      std::vector<Argument> arguments);

}  // namespace clgauge::families
