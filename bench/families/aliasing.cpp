#include "reference/aliasing.h"

#include "families/memory_bound.h"
#include "model/family.h"

namespace clgauge::families::aliasing {
namespace {

DefaultPoints PointsFor(const Device& device) {
  return {.key = Grid({{"n", {device.is_cpu() ? 1 << 18 : 1 << 22}}, {"taps", {128}}})};
}

Problem ProblemAt(const Point& at, const Device& /*device*/) {
  const std::size_t n = at.Size("n");
  const std::size_t taps = at.Size("taps");
  // All terms are positive, and none passes through more roundings than there are taps.
  const double error = static_cast<double>(taps + 1) * kRoundoff<float>;
  const auto oracle = [error](const Arrays& inputs) {
    auto sums = reference::aliasing::Oracle(inputs.In<float>("in"), inputs.In<float>("weights"));
    return std::vector{ExpectEach<float>("out", [error, sums = std::move(sums)](std::size_t i) {
      return Expected{sums[i], error * sums[i]};
    })};
  };
  return {.buffers = {Input<float>("in", n + taps, Uniform(0.5F, 1.0F)),
                      Input<float>("weights", taps, Uniform(0.5F, 1.0F)), Output<float>("out", n)},
          .oracle = oracle,
          .work = {.flops = 2.0 * static_cast<double>(n * taps), .precision = Precision::kF32},
          .oracle_bytes = n * sizeof(double)};
}

std::vector<Argument> ArgumentsAt(const Point& at) {
  return {"in", "weights", "out", Int(at.Size("n")), Int(at.Size("taps"))};
}

auto OneEach(const std::string& kernel) {
  return [kernel](const Point& at, const Device& device) {
    return Method{.steps = {Cover(kernel, {at.Size("n")}, {GroupSize(device)}, ArgumentsAt(at))}};
  };
}

Method Tuned(const Point& at, const Device& device) {
  return {.steps = {InQuadsOrLines(at.Size("n"), device, ArgumentsAt(at))}};
}

Method Tbb(const Point& /*at*/, const Device& /*device*/) {
  return HostMethod([](const Arrays& buffers) {
    reference::aliasing::Tbb(buffers.In<float>("in"), buffers.In<float>("weights"),
                             buffers.Out<float>("out"));
  });
}

}  // namespace

Family Describe() {
  return {
      .name = "aliasing",
      .question = "What does a running sum in global memory cost?",
      .reading =
          "Each output is a weighted sum of the inputs that follow it. A loop that says out[i] += ... stores "
          "at "
          "every step, because the compiler must assume that out overlaps the inputs. If restrict matches "
          "private_sum, that promise was all that this compiler needed.",
      .axes = {{.name = "n", .meaning = "outputs", .growth = 1, .test_values = {1, 3, 131, 9001}},
               {.name = "taps", .meaning = "terms in each sum", .most = 1024, .test_values = {1, 4, 35}}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"global_sum", "Adds each term to the output in global memory.", OneEach("global_sum")},
                   {"restrict", "The same code, with the pointers declared restrict.",
                    OneEach("with_restrict")},
                   {"private_sum", "Sums in a variable, and stores once.", OneEach("private_sum")},
                   {"tuned", "Several sums for each work-item, which share their loads.", Tuned},
                   {"tbb", "Eight vectors of sums on each thread, which share their loads.", Tbb}},
      .techniques = {{.id = "private_sum",
                      .advice = "keep a running sum in a variable, and store it once",
                      .cure = "private_sum",
                      .slow = "global_sum"}},
      .facts = {Versus("restrict", "global_sum"), Standing("tuned")},
  };
}

}  // namespace clgauge::families::aliasing
