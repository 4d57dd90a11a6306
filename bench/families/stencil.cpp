#include "reference/stencil.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "families/memory_bound.h"
#include "model/family.h"

namespace clgauge::families::stencil {
namespace {

namespace host = reference::stencil;

constexpr std::size_t kSmallSide = 1024;
constexpr std::size_t kTile = 16;
constexpr std::size_t kBlockRows = 4;
constexpr std::size_t kMostDepth = 12;  // more stages no longer fit a GPU's registers
constexpr std::size_t kStripLines = 16;

DefaultPoints PointsFor(const Device& device) {
  return {.key = Grid({{"n", {LargeSide(device)}}, {"steps", {1, kMostDepth}}}),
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

// Runs the passes one after another. Their first two arguments are added here, so that each reads what the
// last one wrote, and the last of all writes the output.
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

std::string Options(std::size_t n, const Device& device, bool streaming) {
  // More streams pay on a CPU only when they come from memory.
  const std::size_t rows = device.is_cpu() && !streaming ? 1 : kBlockRows;
  return Defines(
      {{"TILE", kTile}, {"ROWS", rows}, {"SKEW", QuadSkew(n, device)}, {"STREAMING_STORES", streaming}});
}

Method Repeat(const Launch& sweep, const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  return Chain({Options(n, device, WantsStreamingStores(device, GridCopyBytes(n)))}, n,
               std::vector(at.Size("steps"), sweep));
}

auto CellPerItem(const std::string& kernel) {
  return [kernel](const Point& at, const Device& device) {
    const std::size_t n = at.Size("n");
    return Repeat(Cover(kernel, {n, n}, {kTile, kTile}, {Int(n)}), at, device);
  };
}

Launch TunedSweep(std::size_t n, const Device& device) {
  if (device.is_cpu()) return {"sweep_lines", {CpuItems(device, n * n)}, {1}, {Int(n)}};
  return CoverWithQuads("sweep_quads", n, kBlockRows, device, {Int(n)});
}

Method Tuned(const Point& at, const Device& device) {
  return Repeat(TunedSweep(at.Size("n"), device), at, device);
}

// The depth that leaves the fewest passes, when single sweeps take the steps that are left over.
std::size_t DepthFor(std::size_t steps) {
  const auto passes = [steps](std::size_t depth) { return steps / depth + steps % depth; };
  std::size_t best = 1;
  for (std::size_t depth = 2; depth <= kMostDepth; ++depth) {
    if (passes(depth) < passes(best)) best = depth;
  }
  return best;
}

// Each strip first fills its pipeline, so few and tall ones waste least. Their number should also fill the
// device a whole number of times.
Launch GpuPipeline(std::size_t n, std::size_t group, std::size_t halo, const Device& device) {
  constexpr std::size_t kTallestStrip = 512;
  constexpr std::size_t kLowestStrip = 12;
  const std::size_t across = DivideUp(n, 4 * group - 2 * halo);
  // What 65,536 registers hold: unaligned rows take more of them.
  const std::size_t items_per_unit = n % 4 == 0 ? 384 : 256;
  const std::size_t resident = items_per_unit / group * device.compute_units;
  const std::size_t groups = RoundUp(across * DivideUp(n, kTallestStrip), resident);
  const std::size_t strip_rows = std::max(DivideUp(n, groups / across), kLowestStrip);
  return {"pipeline_quads", {across * group, DivideUp(n, strip_rows)}, {group, 1}, {Int(n), Int(strip_rows)}};
}

Launch CpuPipeline(std::size_t n, const Device& device) {
  constexpr std::size_t kLowestStrip = 64;
  const std::size_t down = std::min(device.compute_units, DivideUp(n, kLowestStrip));
  return {"pipeline_lines", {down, DivideUp(n, kStripLines * kLineFloats)}, {1, 1}, {Int(n)}};
}

Method Temporal(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  const std::size_t steps = at.Size("steps");
  const std::size_t depth = DepthFor(steps);
  if (depth == 1) return Tuned(at, device);
  const std::size_t group = GroupSize(device, 64);
  const std::size_t halo = RoundUp(depth, 4);
  std::vector passes(steps / depth,
                     device.is_cpu() ? CpuPipeline(n, device) : GpuPipeline(n, group, halo, device));
  passes.insert(passes.end(), steps % depth, TunedSweep(n, device));
  const std::string options =
      Options(n, device, false) +
      Defines({{"DEPTH", depth}, {"HALO", halo}, {"GROUP", group}, {"STRIP_LINES", kStripLines}});
  Method method = Chain({options, {"stencil_temporal.cl"}}, n, passes);
  method.traffic_bytes = static_cast<double>(GridCopyBytes(n) * passes.size());
  return method;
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

Family Describe() {
  const Point one_step{{"steps", 1}};
  return {
      .name = "stencil",
      .question =
          "How near does a 4-point Jacobi sweep come to stream, and what does reuse across steps add?",
      .reading =
          "Rates count one read and one write of every cell in every step, so a perfect sweep equals "
          "stream's copy. temporal and tbb take up to 12 steps in one pass over memory and so go beyond "
          "that rate; their share of the ceiling counts only the passes that they make.",
      .axes = {{.name = "n",
                .meaning = "cells along each side of the grid",
                .most = kLargestSide,
                .growth = 2,
                .test_values = {1, 53, 52}},
               {.name = "steps",
                .meaning = "sweeps, each over the result of the last",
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
                    "Each group first loads its tile into local memory.",
                    CellPerItem("tiled"),
                    {},
                    IsOneStep},
                   {"tuned", "Blocks of cells in registers on a GPU; whole rows in vectors on a CPU.", Tuned},
                   {"temporal",
                    "Rows flow through a pipeline that takes several steps before it stores.",
                    Temporal,
                    {},
                    IsManySteps},
                   {"serial", "Two plain loops on one thread.", Serial, {}, IsSmall},
                   {"tbb", "Vectors on all cores, and several steps in each pass.", Tbb}},
      .finding = {Standing("tuned", one_step),
                  Contrast("tiled", "naive", "each cell is loaded once for its group", one_step),
                  Contrast("temporal", "tuned", "it takes several steps in each pass over memory")},
  };
}

}  // namespace clgauge::families::stencil
