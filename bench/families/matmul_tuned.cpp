#include <algorithm>
#include <array>

#include "families/matmul.h"
#include "families/reals.h"

namespace clgauge::families::matmul {
namespace {

// The part of the product that a group computes, and the part of that in each work-item or warp.
struct Shape {
  std::size_t tile_rows;
  std::size_t tile_columns;
  std::size_t part_rows;
  std::size_t part_columns;
  std::size_t slices = 1;  // how many work-items share each part, along k
};

// A GPU runs groups in rounds, here of two on each compute unit, and a round that is almost empty takes as
// long as a full one. So the best shape is the one whose rounds cover the least area; of equals, the first.
const Shape& BestFit(std::span<const Shape> shapes, std::size_t n, const Device& device) {
  return *std::ranges::min_element(shapes, {}, [&](const Shape& shape) {
    const std::size_t tiles = DivideUp(n, shape.tile_rows) * DivideUp(n, shape.tile_columns);
    return RoundUp(tiles, 2 * device.compute_units) * shape.tile_rows * shape.tile_columns;
  });
}

Method OnGpu(std::size_t n, const Device& device) {
  constexpr std::array kShapes = {Shape{128, 128, 8, 16}, Shape{64, 64, 8, 8, 2}};
  // The large shape gains 6%, but needs 200 registers. No query tells of those, except NVIDIA's.
  const bool has_registers = device.nvidia_compute_capability >= 35;
  const Shape& shape = has_registers ? BestFit(kShapes, n, device) : kShapes.back();

  const std::size_t tile = shape.tile_rows;
  const std::size_t lines = RoundUp(n, tile);
  const std::size_t step = 8 * shape.slices;
  const std::size_t depth = RoundUp(n, step);
  const std::size_t pack_rows = std::min<std::size_t>(32, DivideUp(device.max_group_size, 8));
  return {.program = {Defines({{"TILE", tile},
                               {"DEPTH", step},
                               {"SLICES", shape.slices},
                               {"ITEM_ROWS", shape.part_rows},
                               {"ITEM_COLUMNS", shape.part_columns}}),
                      {"matmul_gpu.cl"}},
          .buffers = {Scratch<float>("a_tiles", lines * depth), Scratch<float>("b_tiles", lines * depth)},
          .steps = {Launch{"pack",
                           {lines / 4, RoundUp(depth, pack_rows)},
                           {8, pack_rows},
                           {"a", "b", "a_tiles", "b_tiles", Int(n)}},
                    Launch{"multiply",
                           {lines / shape.part_columns, lines / shape.part_rows, shape.slices},
                           {tile / shape.part_columns, tile / shape.part_rows, shape.slices},
                           {"a_tiles", "b_tiles", "c", Int(n)}}}};
}

Method OnCpu(std::size_t n, const Device& device) {
  using Blocking = reference::matmul::CpuBlocking;
  const Blocking blocking(n, device.compute_units);
  const std::size_t width = VectorWidth<float>(device);
  const std::size_t depth =
      std::min(Blocking::kPanelDepth, device.local_memory_bytes / (Blocking::kPanelWidth * sizeof(float)));
  return {.program = {RealsOptions<float>(device, width) +
                          Defines({{"PANEL_WIDTH", Blocking::kPanelWidth},
                                   {"DEPTH", depth},
                                   {"BLOCK_ROWS", Blocking::kBlockRows},
                                   {"BLOCK_VECTORS", Blocking::BlockVectors(width)}}),
                      {"matmul_cpu.cl"}},
          .steps = {Launch{"multiply",
                           {blocking.panels, blocking.strips},
                           {1, 1},
                           {"a", "b", "c", Int(n), Int(blocking.strip_rows)}}}};
}

}  // namespace

Method Tuned(const Point& at, const Device& device) {
  return device.is_cpu() ? OnCpu(at.Size("n"), device) : OnGpu(at.Size("n"), device);
}

Method MatrixUnit(const Point& at, const Device& device) {
  if (device.nvidia_compute_capability < 80) {
    throw Unsupported("needs an NVIDIA GPU of compute capability 8.0 or later");
  }
  constexpr std::size_t kLanes = 32;
  constexpr std::size_t kSide = 16;
  constexpr std::size_t kRun = 4;  // 8 is 5% faster, but at small n less accurate than single precision
  constexpr std::size_t kSplitWarps = 8;
  constexpr std::array kShapes = {Shape{128, 64, 64, 32}, Shape{96, 96, 48, 48}};

  const std::size_t n = at.Size("n");
  const Shape& shape = BestFit(kShapes, n, device);
  const std::size_t rows = RoundUp(n, shape.tile_rows);
  const std::size_t columns = RoundUp(n, shape.tile_columns);
  const std::size_t lines = std::max(rows, columns);
  const std::size_t half_pairs = lines * RoundUp(n, kRun * kSide);
  return {.program = {Defines({{"RUN", kRun},
                               {"DOWN", shape.part_rows / kSide},
                               {"ACROSS", shape.part_columns / kSide}}),
                      {"matmul_matrix_unit.cl"}},
          .buffers = {Scratch<std::uint32_t>("a_blocks", half_pairs),
                      Scratch<std::uint32_t>("b_blocks", half_pairs), Scratch<float>("a_units", lines),
                      Scratch<float>("b_units", lines)},
          .steps = {Launch{"split",
                           {lines / kSide * kLanes, kSplitWarps, 2},
                           {kLanes, kSplitWarps, 1},
                           {"a", "b", "a_blocks", "b_blocks", "a_units", "b_units", Int(n)}},
                    Launch{"multiply",
                           {kLanes, columns / shape.part_columns, rows / shape.part_rows},
                           {kLanes, 2, 2},
                           {"a_blocks", "b_blocks", "a_units", "b_units", "c", Int(n)}}},
          .has_ceiling = false};
}

}  // namespace clgauge::families::matmul
