#include "reference/access.h"

#include "families/memory_bound.h"
#include "model/family.h"

namespace clgauge::families::access {
namespace {

DefaultPoints PointsFor(const Device& device) {
  const std::size_t n = device.is_cpu() ? 1 << 24 : 1 << 26;
  return {.key = Grid({{"n", {n}}, {"stride", {32}}}),
          .further = Grid({{"n", {n}}, {"stride", {2, 4, 8, 16, 64}}})};
}

Problem ProblemAt(const Point& at, const Device& /*device*/) {
  const std::size_t n = at.Size("n");
  const auto oracle = [](const Arrays& inputs) {
    return std::vector{ExpectEach<float>("out", [in = inputs.In<float>("in")](std::size_t i) {
      const double value = reference::access::Oracle(in[i]);
      return Expected{value, kRoundoff<float> * value};  // doubling is exact, so only the sum is rounded
    })};
  };
  return {.buffers = {Input<float>("in", n, Uniform(0.0F, 1.0F)), Output<float>("out", n)},
          .oracle = oracle,
          .work = {.bytes = 2.0 * sizeof(float) * static_cast<double>(n), .traffic = Traffic::kCopy}};
}

Program ProgramAt(const Point& at, const Device& device) {
  return StreamingProgram(device, 2 * sizeof(float) * at.Size("n"));
}

Method Strided(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  const std::size_t stride = at.Size("stride");
  const std::size_t per_pass = DivideUp(n, stride);
  return {.program = ProgramAt(at, device),
          .steps = {Cover("strided", {per_pass, std::min(stride, n)}, {GroupSize(device), 1},
                          {"in", "out", Int(n), Int(stride), Int(per_pass)})}};
}

Method Coalesced(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  return {.program = ProgramAt(at, device),
          .steps = {Cover("coalesced", {n}, {GroupSize(device)}, {"in", "out", Int(n)})}};
}

Method Tuned(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  return {.program = ProgramAt(at, device), .steps = {InQuadsOrLines(n, device, {"in", "out", Int(n)})}};
}

Method Tbb(const Point& /*at*/, const Device& /*device*/) {
  return HostMethod([](const Arrays& buffers) {
    reference::access::Tbb(buffers.In<float>("in"), buffers.Out<float>("out"));
  });
}

}  // namespace

Family Describe() {
  return {
      .name = "access",
      .question = "What does it cost when neighbouring work-items touch distant elements?",
      .reading =
          "Every variant reads and writes the same elements once, so the rates count the same useful bytes. "
          "The loss grows with the stride until each access has a cache line or memory segment to itself.",
      .axes = {{.name = "n",
                .meaning = "floats read, and as many written",
                .growth = 1,
                .test_values = {1, 3, 131, 9001}},
               {.name = "stride",
                .meaning = "elements between the accesses of neighbouring work-items",
                .most = 4096,
                .method_only = true}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants =
          {{"strided", "Neighbouring work-items touch elements a stride apart.", Strided},
           {"coalesced", "Neighbouring work-items touch neighbouring elements.", Coalesced, {"stride"}},
           {"tuned",
            "16-byte accesses on a GPU; long runs of whole cache lines on a CPU.",
            Tuned,
            {"stride"}},
           {"tbb", "Each thread streams through one share, in vectors.", Tbb, {"stride"}}},
      .techniques = {{.id = "coalescing",
                      .advice = "let neighbouring work-items touch neighbouring elements",
                      .cure = "coalesced",
                      .slow = "strided",
                      .where = {{"stride", 32}}}},
      .facts = {Versus("tuned", "coalesced"), Standing("tuned")},
  };
}

}  // namespace clgauge::families::access
