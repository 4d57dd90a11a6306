#include <algorithm>
#include <utility>

#include "families/memory_bound.h"
#include "families/stencil.h"

namespace clgauge::families::stencil {
namespace {

// One pass over memory that takes several steps.
struct Pipeline {
  Program program;
  Launch launch;
};

// Each stage takes four floats of local memory for each work-item.
std::size_t GpuGroup(std::size_t depth, const Device& device) {
  return GroupSize(device, 64, 4 * sizeof(float) * (RoundUp(depth, 4) + 1));
}

// A stage also takes about twelve registers. No query tells how many there are, except NVIDIA's.
std::size_t MostDepth(std::size_t n, const Device& device) {
  constexpr std::size_t kUsual = 12;
  if (device.is_cpu()) return kUsual;
  const std::size_t depth = device.nvidia_compute_capability >= 35 ? 16 : kUsual;
  // Half of a strip's columns must stay unspoiled.
  const std::size_t group = GpuGroup(depth, device);
  return group < 4 ? 1 : std::min({depth, group, n});
}

// Each strip first fills its pipeline, so few and tall ones waste least. Their number should also fill the
// device a whole number of times.
Pipeline OnGpu(std::size_t n, std::size_t depth, const Device& device) {
  constexpr std::size_t kTallestStrip = 512;
  constexpr std::size_t kLowestStrip = 12;
  const std::size_t group = GpuGroup(depth, device);
  const std::size_t halo = RoundUp(depth, 4);
  const std::size_t across = DivideUp(n, 4 * group - 2 * halo);
  // What 65,536 registers hold: more stages and unaligned rows take more of them.
  const std::size_t items_per_unit = depth <= 10 && n % 4 == 0 ? 384 : 256;
  const std::size_t resident = items_per_unit / group * Multiprocessors(device);
  const std::size_t groups = RoundUp(across * DivideUp(n, kTallestStrip), resident);
  const std::size_t strip_rows = std::max(DivideUp(n, groups / across), kLowestStrip);
  return {
      {Defines({{"DEPTH", depth}, {"HALO", halo}, {"GROUP", group}, {"ROWS", 1}, {"SKEW", n % 4}}),
       {"stencil_temporal_gpu.cl"}},
      {"pipeline_quads", {across * group, DivideUp(n, strip_rows)}, {group, 1}, {Int(n), Int(strip_rows)}}};
}

Pipeline OnCpu(std::size_t n, std::size_t depth, const Device& device) {
  constexpr std::size_t kLowestStrip = 64;
  constexpr std::size_t kStripLines = 16;
  const std::size_t down = std::min(device.compute_units, DivideUp(n, kLowestStrip));
  return {{Defines({{"DEPTH", depth}, {"STRIP_LINES", kStripLines}, {"STREAMING_STORES", false}}),
           {"stencil_temporal_cpu.cl"}},
          {"pipeline_lines", {down, DivideUp(n, kStripLines * kLineFloats)}, {1, 1}, {Int(n)}}};
}

}  // namespace

// The fewest passes, with the steps shared out evenly: a shallow pass costs nearly as much as a deep one.
Method Temporal(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  const std::size_t steps = at.Size("steps");
  const std::size_t count = DivideUp(steps, MostDepth(n, device));
  if (count == steps) return Tuned(at, device);

  const auto pipeline_for = device.is_cpu() ? OnCpu : OnGpu;
  Pipeline usual = pipeline_for(n, steps / count, device);
  Pipeline deeper = pipeline_for(n, DivideUp(steps, count), device);
  deeper.launch.program = "deeper";
  std::vector passes(count, usual.launch);
  std::fill_n(passes.begin(), steps % count, deeper.launch);

  Method method = Chain(std::move(usual.program), n, std::move(passes));
  if (steps % count != 0) method.other_programs.emplace("deeper", std::move(deeper.program));
  method.traffic_bytes = static_cast<double>(GridCopyBytes(n) * count);
  return method;
}

}  // namespace clgauge::families::stencil
