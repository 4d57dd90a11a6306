#include "reference/divergence.h"

#include <bit>

#include "families/launch_shapes.h"
#include "model/family.h"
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
  return {.steps = {Cover("branch", {RoundUp(n, 2 * run)}, {GroupSize(device)},
                          {"in", "out", Int(n), Int(run), Int(Steps(device))})}};
}

Method Divergent(const Point& at, const Device& device) { return InRunsOf(at.Size("run"), at, device); }

Method Sorted(const Point& at, const Device& device) {
  return InRunsOf(RoundUp(DivideUp(at.Size("n"), 2), GroupSize(device)), at, device);
}

std::string CostOfShortestRun(const Readings& readings) {
  const auto pair = readings.Pair("divergent", "uniform");
  if (!pair) return "";
  const Reading shortest = readings.Series("divergent", {{"n", pair->second.Size("n")}}).front();
  return fmt::format("With neighbours that branch alike in runs of {}, the kernel is {} uniform.",
                     shortest.Size("run"), DescribeSpeedup(pair->second.seconds / shortest.seconds));
}

std::string Width(const Readings& readings) {
  const auto pair = readings.Pair("divergent", "uniform");
  if (!pair) return "";
  const std::vector<Reading> series = readings.Series("divergent", {{"n", pair->second.Size("n")}});
  const auto is_costly = [&](const Reading& row) { return row.seconds >= kDiverged * pair->second.seconds; };
  if (std::ranges::none_of(series, is_costly)) {
    return "No run comes near twice its time, as lanes that take both sides would.";
  }
  if (!std::ranges::is_partitioned(series, is_costly))
    return "The times have no single step to show a width.";

  const auto first_free = std::ranges::partition_point(series, is_costly);
  const std::size_t costly_run = std::prev(first_free)->Size("run");
  if (first_free == series.end()) return fmt::format("The branch still costs in runs of {}.", costly_run);
  const std::size_t free_run = first_free->Size("run");
  // One slow row may be noise, and runs other than powers of two only bound the width.
  if (first_free - series.begin() < 2 || !std::has_single_bit(free_run) || free_run != 2 * costly_run) {
    return fmt::format("The cost is gone in runs of {}, but not yet in runs of {}.", free_run, costly_run);
  }
  return fmt::format("The branch stops costing in runs of {0}: this device runs {0} work-items in step.",
                     free_run);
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
      .finding = {CostOfShortestRun, Width},
  };
}

}  // namespace clgauge::families::divergence
