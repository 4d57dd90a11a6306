#include "reference/divergence.h"

#include "families/group_size.h"
#include "harness/family.h"
#include "support/units.h"

namespace clgauge::families::divergence {
namespace {

using std::uint32_t;

// Lanes that take both sides need twice the time. This lies between that and no cost, clear of the noise.
constexpr double kDiverged = 1.4;

std::size_t Steps(const Device& device) { return device.is_simulator ? 8 : 2048; }

DefaultPoints PointsFor(const Device& device) {
  return {.key =
              Grid({{"n", {device.is_cpu() ? 1 << 13 : 1 << 20}}, {"run", {1, 2, 4, 8, 16, 32, 64, 128}}})};
}

Problem ProblemAt(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  const auto oracle = [steps = Steps(device)](const Arrays& inputs) {
    return std::vector{ExpectEach<uint32_t>(
        "out", [out = reference::divergence::Oracle(inputs.In<uint32_t>("in"), steps)](std::size_t i) {
          return Expected{static_cast<double>(out[i])};
        })};
  };
  return {.buffers = {Input<uint32_t>("in", n, Uniform<uint32_t>(0, UINT32_MAX)), Output<uint32_t>("out", n)},
          .oracle = oracle,
          .work = {.items = static_cast<double>(n)},
          .oracle_bytes = n * sizeof(uint32_t)};
}

Method InRunsOf(std::size_t run, const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  const std::size_t group = GroupThatFits(device, 256);
  return {.steps = {Launch{"branch",
                           {RoundUp(RoundUp(n, 2 * run), group)},
                           {group},
                           {"in", "out", Int(n), Int(run), Int(Steps(device))}}}};
}

Method Divergent(const Point& at, const Device& device) { return InRunsOf(at.Size("run"), at, device); }

Method Sorted(const Point& at, const Device& device) {
  return InRunsOf(RoundUp(DivideUp(at.Size("n"), 2), GroupThatFits(device, 256)), at, device);
}

// What the step from costly runs to free ones says of the lanes that run in step.
std::string DescribeWidth(std::size_t last_costly, std::size_t first_free) {
  if (first_free != 2 * last_costly) {
    return fmt::format("It still costs in runs of {}, and no longer in runs of {}.", last_costly, first_free);
  }
  return fmt::format(
      "It stops costing when {0} neighbours branch alike: this device runs {0} work-items in step.",
      first_free);
}

std::string Finding(const Readings& readings) {
  const auto pair = readings.Pair("divergent", "uniform");
  if (!pair) return "";
  const std::vector<Reading> series = readings.Series("divergent", {{"n", pair->second.Size("n")}});
  const auto cost = [&](const Reading& reading) { return reading.seconds / pair->second.seconds; };
  const auto is_costly = [&](const Reading& reading) { return cost(reading) >= kDiverged; };
  const Reading& shortest = series.front();
  const std::string text =
      fmt::format("With neighbours that branch alike in runs of {}, the kernel is {} uniform",
                  shortest.Size("run"), DescribeSpeedup(1 / cost(shortest)));
  if (std::ranges::none_of(series, is_costly))
    return text + ": no run length makes work-items take both sides.";
  if (std::ranges::all_of(series, is_costly)) {
    return text + fmt::format(". The branch still costs in runs of {}.", series.back().Size("run"));
  }
  if (!std::ranges::is_partitioned(series, is_costly)) {
    return text + ". The times have no single step, so they show no width.";
  }
  const auto first_free = std::ranges::partition_point(series, is_costly);
  return text + ". " + DescribeWidth(std::prev(first_free)->Size("run"), first_free->Size("run"));
}

}  // namespace

Family Describe() {
  return {
      .name = "divergence",
      .question = "What does a branch cost, and how many work-items run in step?",
      .reading =
          "Every row does the same work: half of the elements take one side of a branch, and half the other. "
          "Only their order among the work-items differs. Where work-items run in step, as in a warp or a "
          "wavefront, short runs take twice the time of uniform, and the first power of two that does not is "
          "that width. A driver that runs work-items one after another shows no step.",
      .axes = {{.name = "n", .meaning = "elements, with a work-item for each", .most = 1 << 30, .growth = 1},
               {.name = "run",
                .meaning = "neighbouring work-items that branch alike",
                .most = 4096,
                .method_only = true}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"divergent", "Runs of work-items take the two sides in turns.", Divergent},
                   {"uniform", "All work-items of a group take the same side.", Sorted, {"run"}}},
      .finding = {Finding},
  };
}

}  // namespace clgauge::families::divergence
