#include "reference/fusion.h"

#include <cmath>

#include "families/memory_bound.h"
#include "model/family.h"

namespace clgauge::families::fusion {
namespace {

namespace host = reference::fusion;

constexpr std::size_t kInCache = 1 << 20;

std::size_t BytesMoved(const Point& at) { return 2 * sizeof(float) * at.Size("n"); }

DefaultPoints PointsFor(const Device& device) {
  return {.key = Grid({{"n", {LargeCountAlone(device)}}}), .further = Grid({{"n", {kInCache}}})};
}

Problem ProblemAt(const Point& at, const Device& /*device*/) {
  const std::size_t n = at.Size("n");
  const auto oracle = [](const Arrays& inputs) {
    return std::vector{ExpectEach<float>("out", [in = inputs.In<float>("in")](std::size_t i) {
      // Scaling and shifting each round a number of at most this size. Squaring doubles those two errors,
      // and adds its own.
      const double size = host::kFactor * std::abs(double{in[i]}) + host::kOffset;
      return Expected{host::Steps<double>(in[i]), 5 * kRoundoff<float> * size * size};
    })};
  };
  return {.buffers = {Input<float>("in", n, Uniform(-1.0F, 1.0F)), Output<float>("out", n)},
          .oracle = oracle,
          .work = {.bytes = static_cast<double>(BytesMoved(at)), .traffic = Traffic::kCopy}};
}

Program ProgramAt(const Point& at, const Device& device) {
  Program program = StreamingProgram(device, BytesMoved(at));
  program.options += fmt::format(" -DFACTOR={}f -DOFFSET={}f", host::kFactor, host::kOffset);
  return program;
}

Method Separate(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  Method method{.program = ProgramAt(at, device),
                .steps = {Cover("scale", {n}, {GroupSize(device)}, {"in", "out", Int(n)})}};
  for (const char* kernel : {"shift", "rectify", "square"})
    method.steps.emplace_back(Cover(kernel, {n}, {GroupSize(device)}, {"out", Int(n)}));
  return method;
}

Method Fused(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  return {.program = ProgramAt(at, device),
          .steps = {Cover("fused", {n}, {GroupSize(device)}, {"in", "out", Int(n)})}};
}

Method Tuned(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  return {.program = ProgramAt(at, device), .steps = {InQuadsOrLines(n, device, {"in", "out", Int(n)})}};
}

Method Tbb(const Point& at, const Device& /*device*/) {
  return HostMethod([stores = HostStores(BytesMoved(at))](const Arrays& buffers) {
    host::Tbb(buffers.In<float>("in"), buffers.Out<float>("out"), stores);
  });
}

}  // namespace

Family Describe() {
  return {
      .name = "fusion",
      .question = "What does it cost to give each small step a kernel of its own?",
      .reading =
          "Each element is scaled, shifted, rectified and squared. Rates count one read and one write of it, "
          "so at best the chain equals stream's copy, which is the ceiling. Separate kernels make four such "
          "passes. Beyond the caches each costs a trip to memory; within them, a launch and a trip to the "
          "cache.",
      .axes = {{.name = "n",
                .meaning = "floats read, and as many written",
                .growth = 1,
                .test_values = {1, 3, 131, 9001}}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"separate", "A kernel for each of the four steps.", Separate},
                   {"fused", "One kernel takes an element through all of the steps.", Fused},
                   {"tuned", "Fused, in 16-byte accesses on a GPU and whole cache lines on a CPU.", Tuned},
                   {"tbb", "Each thread takes its share through all of the steps, in vectors.", Tbb}},
      .techniques = {{.id = "fuse_kernels",
                      .advice = "join kernels that only hand their results to the next",
                      .cure = "fused",
                      .slow = "separate"}},
      .facts = {Versus("fused", "separate", {{"n", kInCache}}), Standing("tuned")},
  };
}

}  // namespace clgauge::families::fusion
