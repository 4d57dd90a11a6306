#include <algorithm>
#include <array>
#include <cstdint>

#include "families/launch_shapes.h"
#include "families/matmul.h"

namespace clgauge::families::matmul {
namespace {

// As in kernels/matmul_matrix_unit.cl.
constexpr std::size_t kLanes = 32;
constexpr std::size_t kWarps = 4;
constexpr std::size_t kSide = 16;
constexpr std::size_t kBlockBytes = kSide * kSide * sizeof(float);

struct UnitShape {
  std::size_t down;  // blocks of each warp
  std::size_t across;
  // Steps that the matrix unit sums by itself. A run of several needs registers for a second set of sums, and
  // one of more than 4 is less accurate than single precision at small n.
  std::size_t run;
  double speed;  // of a busy multiprocessor, relative to the first shape's

  std::size_t tile_rows() const { return 2 * down * kSide; }
  std::size_t tile_columns() const { return 2 * across * kSide; }
};

constexpr std::array kUnitShapes = {UnitShape{4, 4, 1, 1.0}, UnitShape{4, 3, 2, 0.99},
                                    UnitShape{3, 3, 4, 0.96}, UnitShape{2, 4, 4, 0.93},
                                    UnitShape{2, 2, 4, 0.85}};

// The shape with which the busiest multiprocessor finishes first.
const UnitShape& BestShape(std::size_t n, const Device& device) {
  constexpr double kSpeedAlone = 0.8;  // a single group cannot hide its own waits
  return *std::ranges::min_element(kUnitShapes, {}, [&](const UnitShape& shape) {
    const std::size_t tiles = DivideUp(n, shape.tile_rows()) * DivideUp(n, shape.tile_columns());
    const std::size_t each = DivideUp(tiles, Multiprocessors(device));
    return static_cast<double>(each * shape.down * shape.across) / shape.speed /
           (each == 1 ? kSpeedAlone : 1);
  });
}

}  // namespace

Method MatrixUnit(const Point& at, const Device& device) {
  if (device.nvidia_compute_capability < 80) {
    throw Unsupported("needs an NVIDIA GPU of compute capability 8.0 or later");
  }
  const std::size_t n = at.Size("n");
  const UnitShape& shape = BestShape(n, device);
  const std::size_t rows = RoundUp(n, shape.tile_rows());
  const std::size_t columns = RoundUp(n, shape.tile_columns());
  const std::size_t depth = RoundUp(n, shape.run * kSide);
  const std::size_t stage_bytes = 2 * (shape.down + shape.across) * kBlockBytes;
  const std::size_t stages = std::clamp<std::size_t>(device.local_memory_bytes / stage_bytes, 2, 4);
  // `split` reads its lines twice. With long ones, fewer and larger groups keep them in the cache meanwhile.
  const std::size_t split_warps = GroupSize(device, n > 2048 ? 1024 : 512) / kLanes;
  return {.program = {Defines({{"DOWN", shape.down},
                               {"ACROSS", shape.across},
                               {"RUN", shape.run},
                               {"STAGES", stages},
                               {"ALIGNED", n % 4 == 0}}),
                      {"matmul_matrix_unit.cl"}},
          .buffers = {Scratch<std::uint32_t>("a_blocks", rows * depth),
                      Scratch<std::uint32_t>("b_blocks", columns * depth), Scratch<float>("a_units", rows),
                      Scratch<float>("b_units", columns)},
          .steps = {Launch{"split",
                           {std::max(rows, columns) / kSide * kLanes, split_warps, 2},
                           {kLanes, split_warps, 1},
                           {"a", "b", "a_blocks", "b_blocks", "a_units", "b_units", Int(n)}},
                    Launch{"multiply",
                           {columns / shape.tile_columns() * kLanes, rows / shape.tile_rows() * kWarps},
                           {kLanes, kWarps},
                           {"a_blocks", "b_blocks", "a_units", "b_units", "c", Int(n)}}},
          .has_ceiling = false};
}

}  // namespace clgauge::families::matmul
