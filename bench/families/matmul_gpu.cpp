// matmul/tuned on a GPU: the choice of a shape for kernels/matmul_gpu.cl, which explains the terms.

#include <algorithm>
#include <array>
#include <optional>

#include "families/launch_shapes.h"
#include "families/matmul.h"

namespace clgauge::families::matmul {
namespace {

struct Shape {
  std::size_t item_rows;
  std::size_t item_columns;
  std::size_t group_height;
  std::size_t group_width;
  std::size_t slices;
  std::size_t slice_depth;
  // Measured on an H200: how many such groups a multiprocessor holds, and its share of its peak with them.
  std::size_t resident;
  double speed;

  std::size_t tile_rows() const { return item_rows * group_height; }
  std::size_t tile_columns() const { return item_columns * group_width; }
  std::size_t tile_floats() const { return tile_rows() * tile_columns(); }
  std::size_t depth() const { return slices * slice_depth; }
  std::size_t group_size() const { return group_height * group_width * slices; }
  std::size_t TileCount(std::size_t n) const {
    return DivideUp(n, tile_rows()) * DivideUp(n, tile_columns());
  }
};

// Large tiles load the least, but at most sizes they would leave multiprocessors idle.
constexpr std::array kShapes = {
    Shape{16, 8, 8, 16, 1, 8, 2, 0.85},  // a tile of 128 by 128
    Shape{12, 12, 8, 8, 2, 8, 2, 0.82},  // 96 by 96
    Shape{16, 8, 8, 8, 4, 4, 1, 0.76},   // 128 by 64
    Shape{20, 8, 4, 8, 8, 4, 1, 0.72},   // 80 by 64
    Shape{12, 12, 8, 4, 8, 4, 1, 0.73},  // 96 by 48
    Shape{8, 8, 8, 8, 2, 8, 4, 0.74},    // 64 by 64
    Shape{8, 8, 8, 8, 4, 4, 2, 0.70},    // the same, for a group that runs alone
    Shape{12, 8, 4, 8, 8, 4, 1, 0.67},   // 48 by 64
    Shape{8, 8, 4, 8, 4, 4, 4, 0.69},    // 32 by 64
    Shape{8, 8, 8, 4, 8, 4, 2, 0.65},    // 64 by 32, for a group that runs alone
    Shape{8, 4, 4, 8, 8, 4, 3, 0.49},    // 32 by 32
    Shape{8, 8, 8, 8, 1, 8, 4, 0.3},     // last resorts, not measured: for groups of 64,
    Shape{4, 4, 4, 4, 1, 4, 8, 0.01}};   // and of 16

bool Fits(const Shape& shape, const Device& device) {
  // No query tells how many registers a work-item can have, except NVIDIA's.
  const std::size_t most_sums = device.nvidia_compute_capability >= 35 ? 160 : 64;
  constexpr std::size_t kPaddingFloats = 128;
  const std::size_t local_floats =
      2 * std::max(shape.depth() * (shape.tile_rows() + shape.tile_columns()) + kPaddingFloats,
                   shape.item_columns * shape.group_size());
  return shape.item_rows * shape.item_columns <= most_sums && shape.group_size() <= device.max_group_size &&
         local_floats * sizeof(float) <= device.local_memory_bytes;
}

struct Tiling {
  Shape shape;
  std::size_t whole_tiles;
  std::size_t cut_tiles;
  std::size_t parts;  // of each cut tile

  std::size_t part_count() const { return cut_tiles * parts; }
};

// The tiles of the last round are cut, unless that round is full.
Tiling CutInto(std::size_t parts, const Shape& shape, std::size_t n, const Device& device) {
  const std::size_t tiles = shape.TileCount(n);
  const std::size_t cut = parts == 1 ? 0 : tiles % (shape.resident * Multiprocessors(device));
  return {.shape = shape, .whole_tiles = tiles - cut, .cut_tiles = cut, .parts = parts};
}

// What the busiest multiprocessor takes, in the time of one multiply-add at its peak. Groups run in rounds,
// and a round that is almost empty takes as long as a full one.
double Cost(const Tiling& tiling, std::size_t n, const Device& device) {
  // Fitted to measurements on an H200.
  constexpr double kEndsAsDepth = 90;        // starting a tile and writing it
  constexpr double kUnalignedLoad = 3;       // the extra cost of each float
  constexpr double kSmallGroupAlone = 1.12;  // it cannot hide its own waits
  constexpr double kSecondLaunch = 1.3e6;

  const Shape& shape = tiling.shape;
  const auto loads = static_cast<double>(shape.tile_rows() + shape.tile_columns());
  const double at_each_k =
      static_cast<double>(shape.tile_floats()) + (n % 4 == 0 ? 0 : kUnalignedLoad * loads);
  const auto cost_of = [&](std::size_t groups, std::size_t depth) {
    std::size_t each = DivideUp(groups, Multiprocessors(device));
    if (each > shape.resident) each = RoundUp(each, shape.resident);
    const double crowd =
        each == 1 && shape.group_size() <= 128 ? kSmallGroupAlone : static_cast<double>(each);
    return crowd * at_each_k * (static_cast<double>(depth) + kEndsAsDepth) / shape.speed;
  };
  const double whole = cost_of(tiling.whole_tiles, n);
  if (tiling.cut_tiles == 0) return whole;
  return whole + cost_of(tiling.part_count(), n / tiling.parts) + kSecondLaunch;
}

Tiling BestTiling(std::size_t n, const Device& device) {
  constexpr std::size_t kMostParts = 8;
  std::optional<Tiling> best;
  for (const Shape& shape : kShapes) {
    if (!Fits(shape, device)) continue;
    // Only the largest tiles are worth a second launch.
    const std::size_t most_parts = best ? 1 : std::min(kMostParts, DivideUp(n, shape.depth()));
    for (std::size_t parts = 1; parts <= most_parts; ++parts) {
      const Tiling tiling = CutInto(parts, shape, n, device);
      if (!best || Cost(tiling, n, device) < Cost(*best, n, device)) best = tiling;
    }
  }
  if (!best) throw Unsupported("needs groups of {} work-items", kShapes.back().group_size());
  return *best;
}

}  // namespace

Method TunedForGpu(std::size_t n, const Device& device) {
  const Tiling tiling = BestTiling(n, device);
  const Shape& shape = tiling.shape;
  const bool is_small = n < std::max({shape.tile_rows(), shape.tile_columns(), shape.depth()});
  Method method{
      .program = {Defines({{"ITEM_ROWS", shape.item_rows},
                           {"ITEM_COLUMNS", shape.item_columns},
                           {"GROUP_HEIGHT", shape.group_height},
                           {"GROUP_WIDTH", shape.group_width},
                           {"SLICES", shape.slices},
                           {"SLICE_DEPTH", shape.slice_depth},
                           {"ALIGNED", n % 4 == 0},
                           {"SMALL", is_small}}),
                  {"matmul_gpu.cl"}},
      .buffers = {Scratch<float>("partials",
                                 std::max<std::size_t>(tiling.part_count() * shape.tile_floats(), 4))},
      .steps = {Launch{"multiply",
                       {(tiling.whole_tiles + tiling.part_count()) * shape.group_size()},
                       {shape.group_size()},
                       {"a", "b", "c", "partials", Int(n), Int(tiling.whole_tiles), Int(tiling.parts)}}}};
  if (tiling.cut_tiles > 0) {
    method.steps.emplace_back(Cover("add_parts", {shape.tile_floats() / 4, tiling.cut_tiles},
                                    {GroupSize(device, 128), 1},
                                    {"partials", "c", Int(n), Int(tiling.whole_tiles), Int(tiling.parts)}));
  }
  return method;
}

}  // namespace clgauge::families::matmul
