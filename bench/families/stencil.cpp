#include "families/stencil.h"

#include <functional>
#include <limits>
#include <utility>

#include "families/memory_bound.h"
#include "reference/stencil.h"

namespace clgauge::families::stencil {
namespace {

namespace host = reference::stencil;

constexpr std::size_t kSmallSide = 1024;
constexpr std::size_t kBlockRows = 4;
constexpr std::size_t kManySteps = 12;

DefaultPoints PointsFor(const Device& device) {
  return {.key = Grid({{"n", {LargeSide(device)}}, {"steps", {1, kManySteps}}}),
          .further = {{{"n", kSmallSide}, {"steps", 1}}}};
}

Problem ProblemAt(const Point& at, const Device& /*device*/) {
  const std::size_t n = at.Size("n");
  const std::size_t steps = at.Size("steps");
  const auto oracle = [n, steps](const Arrays& inputs) {
    // All terms are positive, so each of a step's three additions adds at most one rounding to the relative
    // error, and the oracle adds its own. A small grid cools towards zero, which devices may flush to.
    const double error = static_cast<double>(3 * steps + 1) * kRoundoff<float>;
    const double flushed = static_cast<double>(steps) * std::numeric_limits<float>::min();
    const HostArray exact(n * n * sizeof(float));
    host::Oracle(inputs.In<float>("in"), n, steps, exact.As<float>());
    return std::vector{ExpectEach<float>("out", [=](std::size_t i) {
      const double cell = exact.As<float>()[i];
      return Expected{cell, error * cell + flushed};
    })};
  };
  return {.buffers = {Input<float>("in", n * n, Uniform(0.0F, 1.0F)), Output<float>("out", n * n)},
          .oracle = oracle,
          .work = {.bytes = static_cast<double>(GridCopyBytes(n) * steps),
                   .flops = static_cast<double>(4 * n * n * steps),
                   .items = static_cast<double>(n * n * steps),
                   .traffic = Traffic::kCopy},
          .oracle_bytes = n * n * sizeof(float)};
}

std::vector<Buffer> SpareFor(std::size_t n, std::size_t passes) {
  if (passes == 1) return {};
  return {Scratch<float>("spare", n * n)};
}

std::string TileOption(const Device& device) { return Defines({{"TILE", SquareGroupSide(device)}}); }

auto CellPerItem(const std::string& kernel) {
  return [kernel](const Point& at, const Device& device) {
    const std::size_t n = at.Size("n");
    const std::size_t side = SquareGroupSide(device);
    return Chain({TileOption(device)}, n,
                 std::vector(at.Size("steps"), Cover(kernel, {n, n}, {side, side}, {Int(n)})));
  };
}

Program TunedProgram(std::size_t n, const Device& device) {
  if (!device.is_cpu()) {
    return {TileOption(device) + Defines({{"ROWS", kBlockRows}, {"SKEW", n % 4}}), {"stencil_gpu.cl"}};
  }
  // More streams pay on a CPU only when they come from memory.
  const bool streaming = WantsStreamingStores(device, GridCopyBytes(n));
  return {
      TileOption(device) + Defines({{"ROWS", streaming ? kBlockRows : 1}, {"STREAMING_STORES", streaming}}),
      {"stencil_cpu.cl"}};
}

Launch TunedSweep(std::size_t n, const Device& device) {
  if (device.is_cpu()) return {"sweep_lines", {CpuItems(device, n * n)}, {1}, {Int(n)}};
  return CoverWithQuads("sweep_quads", n, kBlockRows, device, {Int(n)});
}

Method Calling(const std::function<void(const host::Sweeps&)>& sweep, const Point& at, std::size_t passes) {
  const std::size_t n = at.Size("n");
  const auto run = [=, steps = at.Size("steps")](const Arrays& buffers) {
    sweep({n, steps, buffers.In<float>("in"), buffers.Out<float>("out"),
           passes > 1 ? buffers.Out<float>("spare") : std::span<float>()});
  };
  Method method = HostMethod(run, SpareFor(n, passes));
  method.traffic_bytes = static_cast<double>(GridCopyBytes(n) * passes);
  return method;
}

Method Serial(const Point& at, const Device& /*device*/) {
  return Calling(host::Serial, at, at.Size("steps"));
}
Method Tbb(const Point& at, const Device& /*device*/) {
  const reference::Stores stores = HostStores(GridCopyBytes(at.Size("n")));
  return Calling([stores](const host::Sweeps& sweeps) { host::Tbb(sweeps, stores); }, at,
                 host::TbbPasses(at.Size("steps")));
}

bool IsOneStep(const Point& at, const Device& /*device*/) { return at.Size("steps") == 1; }
bool IsManySteps(const Point& at, const Device& device) { return !IsOneStep(at, device); }
bool IsSmall(const Point& at, const Device& device) {
  return IsOneStep(at, device) && at.Size("n") <= kSmallSide;
}

}  // namespace

Method Chain(Program program, std::size_t n, std::vector<Launch> passes) {
  Method method{.program = std::move(program), .buffers = SpareFor(n, passes.size())};
  std::string from = "in";
  for (std::size_t i = 0; i < passes.size(); ++i) {
    const std::string to = (passes.size() - i) % 2 == 1 ? "out" : "spare";
    passes[i].arguments.insert(passes[i].arguments.begin(), {from, to});
    method.steps.emplace_back(std::move(passes[i]));
    from = to;
  }
  return method;
}

Method Tuned(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  return Chain(TunedProgram(n, device), n, std::vector(at.Size("steps"), TunedSweep(n, device)));
}

Family Describe() {
  const Point one_step{{"steps", 1}};
  return {
      .name = "stencil",
      .question = "How fast can a grid be updated from each cell's neighbours, once and many times over?",
      .reading =
          "In a step, every cell becomes the mean of its four neighbours. Rates count one read and one write "
          "of every cell in every step, so a single step can at best match a plain copy, which is the "
          "ceiling. temporal and tbb do up to 12 steps (on NVIDIA's GPUs, 16) for each time that they read "
          "and write the grid, so their rates can exceed a copy's. Their share of the ceiling counts only "
          "the reads and writes that they really make.",
      .axes = {{.name = "n",
                .meaning = "cells along each side of the grid",
                .most = kLargestSide,
                .growth = 2,
                .test_values = {1, 53, 52}},
               {.name = "steps",
                .meaning = "updates of the whole grid, each from the result of the last",
                .most = 10'000,
                .test_values = {1, 2}}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"naive",
                    "One cell for each work-item, straight from global memory.",
                    CellPerItem("naive"),
                    {},
                    IsOneStep},
                   {"tiled",
                    "Each group first copies its square of the grid to local memory.",
                    CellPerItem("tiled"),
                    {},
                    IsOneStep},
                   {"tuned", "Blocks of cells in registers on a GPU; whole rows in vectors on a CPU.", Tuned},
                   {"temporal",
                    "Takes each row through several steps before it writes the row back.",
                    Temporal,
                    {},
                    IsManySteps},
                   {"serial", "Two plain loops on one thread.", Serial, {}, IsSmall},
                   {"tbb", "Vectors on all cores, and several steps in each pass.", Tbb}},
      .techniques = {{.id = "tiles",
                      .advice = "load each group's tile into local memory",
                      .cure = "tiled",
                      .slow = "naive",
                      .where = one_step,
                      .file = "kernels/stencil.cl"},
                     {.id = "fuse_steps",
                      .advice = "take several steps in each pass over memory",
                      .cure = "temporal",
                      .slow = "tuned"}},
      .facts = {Standing("tuned", one_step)},
  };
}

}  // namespace clgauge::families::stencil
