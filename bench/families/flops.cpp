#include "reference/flops.h"

#include "families/reals.h"
#include "model/family.h"

namespace clgauge::families::flops {
namespace {

using reference::flops::Chains;

DefaultPoints PointsFor(const Device& device) {
  std::size_t singles = device.is_cpu() ? 1 << 18 : 1 << 22;
  if (device.is_simulator) singles = 128;  // any run that shows a compute ceiling waits for these rows
  // Most GPUs are many times slower in double precision.
  return {.key = {{{"type", "f32"}, {"n", singles}}, {{"type", "f64"}, {"n", singles / 2}}}};
}

Problem ProblemAt(const Point& at, const Device& /*device*/) {
  return WithReal(at, [n = at.Size("n")]<typename Real>(Real) {
    const auto oracle = [](const Arrays& inputs) {
      return std::vector{ExpectEach<Real>("sums", [seeds = inputs.In<Real>("seeds")](std::size_t i) {
        const double sum = Chains<Real>::Oracle(seeds[i]);
        return Expected{sum, Chains<Real>::kTolerance * sum};
      })};
    };
    return Problem{.buffers = {Input<Real>("seeds", n, Uniform<Real>(1, 2)), Output<Real>("sums", n)},
                   .oracle = oracle,
                   .work = {.bytes = static_cast<double>(2 * sizeof(Real) * n),
                            .flops = static_cast<double>(Chains<Real>::kFlopsPerSeed * n),
                            .shown = Rate::kFlops,
                            .precision = std::is_same_v<Real, float> ? Precision::kF32 : Precision::kF64,
                            .sets_ceiling = true}};
  });
}

template <typename Real>
Method InLanes(std::size_t width, std::size_t n, const Device& device) {
  using Job = Chains<Real>;
  const std::size_t group = std::min<std::size_t>(device.is_cpu() ? 16 : 64, device.max_group_size);
  return {.program = {RealsOptions<Real>(device, width) +
                      Defines({{"CHAINS", Job::kChains}, {"STEPS", Job::kSteps}})},
          .steps = {Launch{"chains",
                           {RoundUp(DivideUp(n, width), group)},
                           {group},
                           {"seeds", "sums", Int(n), ScalarOf(Job::kFactor), ScalarOf(Job::kTerm)}}}};
}

Method InScalars(const Point& at, const Device& device) {
  return WithReal(at, [&]<typename Real>(Real) { return InLanes<Real>(1, at.Size("n"), device); });
}

Method Tuned(const Point& at, const Device& device) {
  return WithReal(at, [&]<typename Real>(Real) {
    // A GPU's lanes are its work-items, but some have instructions that take a pair of values.
    return InLanes<Real>(device.is_cpu() ? VectorWidth<Real>(device) : 2, at.Size("n"), device);
  });
}

Method Tbb(const Point& at, const Device& /*device*/) {
  return WithReal(at, []<typename Real>(Real) {
    return HostMethod([](const Arrays& buffers) {
      Chains<Real>::Tbb(buffers.In<Real>("seeds"), buffers.Out<Real>("sums"));
    });
  });
}

FactFinder Peak(const std::string& type) {
  return [type](const Readings& readings) -> std::optional<Fact> {
    const std::optional<Reading> row = readings.Last("tuned", {{"type", type}});
    if (!row) return std::nullopt;
    return Fact{
        "peak_" + type, "In " + type + " the device reaches {rate}.", {{"rate", Figure::RateOf(*row)}}};
  };
}

}  // namespace

Family Describe() {
  return {
      .name = "flops",
      .question = "What arithmetic rate does the device really give, and what do explicit vectors add?",
      .reading =
          "The kernel is independent multiply-adds, of two operations each, with almost no memory traffic. "
          "Its best rate is the compute ceiling that other families are held against. A GPU fills its lanes "
          "with work-items, so expect scalar to match tuned there. On a CPU, the gap shows how much of the "
          "vectorising the driver leaves to you.",
      .axes = {TypeAxis(),
               {.name = "n",
                .meaning = "seeds, each the start of 12,288 multiply-adds",
                .growth = 1,
                .test_values = {1, 35}}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"scalar", "One seed for each work-item, in scalar code.", InScalars},
                   {"tuned", "A vector of seeds for each work-item, as wide as the device's own.", Tuned},
                   {"tbb", "The same chains on all threads, in the host's widest vectors.", Tbb}},
      .techniques = {{.id = "vectors",
                      .advice = "compute in vector types as wide as the device's own",
                      .cure = "tuned",
                      .slow = "scalar",
                      .where = {{"type", "f32"}}}},
      .facts = {Peak("f32"), Peak("f64")},
  };
}

}  // namespace clgauge::families::flops
