#include "families/launch_shapes.h"
#include "model/family.h"
#include "reference/congruence.h"
#include "support/units.h"

namespace clgauge::families::launch {
namespace {

using reference::kRandomStep;
using std::uint32_t;

constexpr std::size_t kItems = 32;

DefaultPoints PointsFor(const Device& /*device*/) {
  return {.key = Grid({{"launches", {1000}}}), .further = Grid({{"launches", {1, 10}}})};
}

Problem ProblemAt(const Point& at, const Device& /*device*/) {
  const std::size_t launches = at.Size("launches");
  const auto oracle = [launches](const Arrays& inputs) {
    return std::vector{ExpectEach<uint32_t>(
        "states", [before = inputs.In<uint32_t>("states"), all = kRandomStep.Repeated(launches)](
                      std::size_t i) { return Expected{static_cast<double>(all(before[i]))}; })};
  };
  return {.buffers = {InOut<uint32_t>("states", kItems, Uniform<uint32_t>(0, UINT32_MAX))},
          .oracle = oracle,
          .work = {.items = static_cast<double>(launches)}};
}

Method Launching(bool wait_for_each, const Point& at, const Device& device) {
  const Launch advance{"advance",
                       {kItems},
                       {GroupSize(device, kItems)},
                       {"states", Int(kRandomStep.multiplier), Int(kRandomStep.increment)}};
  Method method{.scope = Scope::kStepsByWall};
  for (std::size_t i = 0; i < at.Size("launches"); ++i) {
    if (wait_for_each && i > 0) method.steps.emplace_back(Wait());
    method.steps.emplace_back(advance);
  }
  return method;
}

Method FinishEach(const Point& at, const Device& device) { return Launching(true, at, device); }

Method Batched(const Point& at, const Device& device) { return Launching(false, at, device); }

std::string CostOfOne(const Readings& readings) {
  const auto pair = readings.Pair("finish_each", "batched");
  if (!pair) return "";
  const auto& [waited, batched] = *pair;
  const std::string alone =
      fmt::format("A launch costs {} if the host waits for it", FormatSeconds(1 / waited.Rate()));
  if (batched.Size("launches") == 1) return alone + ".";
  return fmt::format("{}, and {} in a batch of {}: batched is {} finish_each.", alone,
                     FormatSeconds(1 / batched.Rate()), batched.Size("launches"),
                     DescribeSpeedup(batched.Rate() / waited.Rate()));
}

}  // namespace

Family Describe() {
  return {
      .name = "launch",
      .question = "What does a launch cost, and what does waiting after each one add?",
      .reading =
          "The kernel does next to nothing, so the time is that of the driver and the queue, by the host's "
          "clock. The rates count launches. A kernel that is shorter than a launch in a batch gains more "
          "from being merged with its neighbours than from any tuning.",
      .axes = {{.name = "launches", .meaning = "launches in a row", .most = 10000}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"finish_each", "The host calls clFinish after each launch.", FinishEach},
                   {"batched", "The host enqueues them all, and waits once.", Batched}},
      .finding = {CostOfOne},
  };
}

}  // namespace clgauge::families::launch
