#include "reference/divergence.h"

#include <bit>

#include "families/launch_shapes.h"
#include "model/family.h"

namespace clgauge::families::divergence {
namespace {

using std::uint32_t;

// Lanes that take both sides need twice the time. This lies between that and no cost, clear of the noise.
constexpr double kDiverged = 1.4;

std::size_t Steps(const Device& device) { return device.is_simulator ? 8 : 2048; }

DefaultPoints PointsFor(const Device& device) {
  const Sweep n{"n", {device.is_cpu() ? 1 << 13 : 1 << 20}};
  return {.key = Grid({n, {"run", {1}}}), .further = Grid({n, {"run", {2, 4, 8, 16, 32, 64, 128}}})};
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

std::optional<Fact> Width(const Readings& readings) {
  const auto pair = readings.Pair("divergent", "uniform");
  if (!pair) return std::nullopt;
  const std::vector<Reading> series = readings.Series("divergent", {{"n", pair->second.Size("n")}});
  const auto is_costly = [&](const Reading& row) { return row.seconds >= kDiverged * pair->second.seconds; };
  if (series.size() < 2 || !std::ranges::is_partitioned(series, is_costly)) return std::nullopt;
  const auto first_free = std::ranges::partition_point(series, is_costly);
  if (first_free == series.begin() || first_free == series.end()) return std::nullopt;

  const std::size_t costly_run = std::prev(first_free)->Size("run");
  const std::size_t free_run = first_free->Size("run");
  // One slow row may be noise, and runs other than powers of two only bound the width.
  if (first_free - series.begin() < 2 || !std::has_single_bit(free_run) || free_run != 2 * costly_run) {
    return Fact{"width_bounds",
                "A branch costs nothing once {free} neighbouring work-items take the same side, but still "
                "does with {costly}.",
                {{"free", Figure::Count(free_run)}, {"costly", Figure::Count(costly_run)}}};
  }
  return Fact{"width",
              "This device runs {width} work-items in step: a branch costs nothing if that many neighbours "
              "take the same side.",
              {{"width", Figure::Count(free_run)}}};
}

}  // namespace

Family Describe() {
  return {
      .name = "divergence",
      .question = "What does it cost when neighbouring work-items take different sides of a branch?",
      .reading =
          "Every row does the same work: half of the elements take one side of a branch, and half the other. "
          "Only their order differs. A GPU runs neighbouring work-items in step, in sets called warps or "
          "wavefronts, and a set whose members disagree goes through both sides. So divergent takes twice "
          "the time of uniform until `run` reaches the size of such a set. A driver that runs work-items one "
          "after another shows no difference.",
      .axes = {{.name = "n", .meaning = "elements, with a work-item for each", .most = 1 << 30, .growth = 1},
               {.name = "run",
                .meaning = "neighbouring work-items that take the same side",
                .most = 4096,
                .method_only = true}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"divergent",
                    "The first `run` work-items take one side, the next as many the other, and so on.",
                    Divergent},
                   {"uniform", "All work-items of a group take the same side.", Sorted, {"run"}}},
      .techniques = {{.id = "divergence",
                      .advice =
                          "order the work so that neighbouring work-items take the same side of a branch",
                      .cure = "uniform",
                      .slow = "divergent",
                      .where = {{"run", 1}}}},
      .facts = {Width},
  };
}

}  // namespace clgauge::families::divergence
