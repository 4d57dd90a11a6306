#include "families/mandelbrot.h"

#include "families/launch_shapes.h"
#include "families/reals.h"
#include "model/family.h"
#include "reference/mandelbrot.h"
#include "reference/mandelbrot_oracle.h"

namespace clgauge::families::mandelbrot {
namespace {

namespace host = reference::mandelbrot;

DefaultPoints PointsFor(const Device& device) {
  const std::size_t largest = device.is_cpu() ? 1024 : 4096;
  return {.key = {{{"n", largest}, {"type", "f32"}}},
          .further = Grid({{"n", {1024, largest}}, {"type", {"f32", "f64"}}})};
}

template <typename Real>
Method Draw(const std::string& kernel, std::size_t n, const Device& device, std::size_t width, Extent global,
            Extent local) {
  const host::View<Real> view(n);
  return {
      .program = {RealsOptions<Real>(device, width) +
                  Defines({{"STEPS", host::kSteps}, {"ROWS", host::kBandRows}})},
      .steps = {Launch{kernel,
                       std::move(global),
                       std::move(local),
                       {"counts", Int(n), ScalarOf(view.left), ScalarOf(view.top), ScalarOf(view.pitch)}}}};
}

// One work-item for each pixel, in groups of this width.
Method ByPixel(const std::string& kernel, std::size_t wanted_columns, const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  const std::size_t columns = GroupSize(device, wanted_columns);
  const std::size_t rows = GroupSize(device) / columns;
  return WithReal(at, [&]<typename Real>(Real) {
    return Draw<Real>(kernel, n, device, 1, {RoundUp(n, columns), RoundUp(n, rows)}, {columns, rows});
  });
}

Method Naive(const Point& at, const Device& device) { return ByPixel("naive", 16, at, device); }

Method Serial(const Point& at, const Device& /*device*/) {
  return WithReal(at, [&]<typename Real>(Real) {
    return HostMethod([view = host::View<Real>(at.Size("n"))](const Arrays& buffers) {
      host::Serial(view, buffers.Out<std::uint32_t>("counts"));
    });
  });
}

bool IsSmall(const Point& at, const Device& /*device*/) { return at.Size("n") <= 1024; }

std::optional<Fact> CostOfDoubles(const Readings& readings) {
  const std::optional<Reading> doubles = readings.Last("tuned", {{"type", "f64"}});
  if (!doubles) return std::nullopt;
  const std::optional<Reading> singles = readings.Last("tuned", doubles->id.point.With("type", "f32"));
  if (!singles) return std::nullopt;
  return Fact{"doubles",
              "Double precision is {speedup} single precision.",
              {{"speedup", Figure::Speedup(*doubles, *singles)}}};
}

}  // namespace

Problem ProblemAt(const Point& at, const Device& /*device*/) {
  const std::size_t n = at.Size("n");
  const auto oracle = [at, n](const Arrays& /*inputs*/) {
    auto ranges = WithReal(at, [n]<typename Real>(Real) { return host::Oracle(host::View<Real>(n)); });
    return std::vector{ExpectEach<std::uint32_t>("counts", [ranges = std::move(ranges)](std::size_t i) {
      const auto [fewest, most] = ranges[i];
      return Expected{(most + fewest) / 2.0, (most - fewest) / 2.0};
    })};
  };
  return {.buffers = {Output<std::uint32_t>("counts", n * n)},
          .oracle = oracle,
          .work = {.items = static_cast<double>(n * n), .item_name = "pixels"},
          .oracle_bytes = sizeof(host::CountRange) * n * n};
}

Method Tuned(const Point& at, const Device& device) {
  if (!device.is_cpu()) return ByPixel("in_leaps", 8, at, device);
  const std::size_t n = at.Size("n");
  return WithReal(at, [&]<typename Real>(Real) {
    return Draw<Real>("in_vectors", n, device, VectorWidth<Real>(device), {DivideUp(n, host::kBandRows)},
                      {1});
  });
}

Method Tbb(const Point& at, const Device& /*device*/) {
  return WithReal(at, [&]<typename Real>(Real) {
    return HostMethod([view = host::View<Real>(at.Size("n"))](const Arrays& buffers) {
      host::Tbb(view, buffers.Out<std::uint32_t>("counts"));
    });
  });
}

Family Describe() {
  return {
      .name = "mandelbrot",
      .question = "What do double precision and uneven work cost?",
      .reading =
          "Each pixel takes up to 200 steps, 54 on average, and the rate counts pixels. No variant skips "
          "steps by knowing the shape of the set. Compare f64 with f32: many GPUs have few double-precision "
          "units. A count is right if rounding in the row's type can explain it, which leaves a choice only "
          "on the edge of the set, for under 2% of the pixels.",
      .axes = {{.name = "n",
                .meaning = "pixels along each side",
                .most = kLargestSide,
                .growth = 2,
                .test_values = {1, 3, 37}},
               TypeAxis()},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"naive", "One work-item for each pixel, testing for escape at every step.", Naive},
                   {"tuned",
                    "Tests for escape once in several steps; in compact groups on a GPU, in explicit vectors "
                    "on a CPU.",
                    Tuned},
                   {"serial", "The naive loop on one thread.", Serial, {}, IsSmall},
                   {"tbb", "Threads steal bands of rows, and draw them in vectors.", Tbb}},
      .techniques = {{.id = "vectors",
                      .advice = "run several pixels through the loop together, in vector types",
                      .cure = "tuned",
                      .slow = "naive",
                      .where = {{"type", "f32"}},
                      .on = Devices::kCpus},
                     {.id = "fewer_tests",
                      .advice = "test a loop's end only once in several steps, in groups whose work is alike",
                      .cure = "tuned",
                      .slow = "naive",
                      .where = {{"type", "f32"}},
                      .on = Devices::kGpus}},
      .facts = {CostOfDoubles, Standing("tuned", {{"type", "f32"}})},
  };
}

}  // namespace clgauge::families::mandelbrot
