#include "families/launch_shapes.h"
#include "model/family.h"
#include "opencl/api.h"
#include "reference/congruence.h"

namespace clgauge::families::launch {
namespace {

using reference::kRandomStep;
using std::uint32_t;

constexpr std::size_t kItems = 32;
constexpr std::size_t kLongestBatch = 1000;

DefaultPoints PointsFor(const Device& /*device*/) {
  return {.key = Grid({{"launches", {kLongestBatch}}}), .further = Grid({{"launches", {1, 10}}})};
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
          .work = {.items = static_cast<double>(launches), .item_name = "launches"}};
}

Launch Advance(const Device& device) {
  return {"advance",
          {kItems},
          {GroupSize(device, kItems)},
          {"states", Int(kRandomStep.multiplier), Int(kRandomStep.increment)}};
}

Method Launching(bool wait_for_each, const Point& at, const Device& device) {
  Method method{.scope = Scope::kStepsByWall};
  for (std::size_t i = 0; i < at.Size("launches"); ++i) {
    if (wait_for_each && i > 0) method.steps.emplace_back(Wait());
    method.steps.emplace_back(Advance(device));
  }
  return method;
}

Method FinishEach(const Point& at, const Device& device) { return Launching(true, at, device); }

Method Batched(const Point& at, const Device& device) { return Launching(false, at, device); }

Method NewKernel(const Point& at, const Device& device) {
  const auto prepare = [launches = at.Size("launches"),
                        advance = Advance(device)](const DriverObjects& objects) {
    return [=, queue = cl::CommandQueue(objects.queue, true), bind = objects.bind] {
      for (std::size_t i = 0; i < launches; ++i) {
        const cl::Kernel kernel(bind(advance));
        queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(kItems), cl::NDRange(advance.local[0]));
      }
    };
  };
  return {.steps = {DriverCalls{.prepare = prepare, .uses_program = true}}, .scope = Scope::kStepsByWall};
}

bool IsLongest(const Point& at, const Device& /*device*/) { return at.Size("launches") == kLongestBatch; }

std::optional<Fact> CostOfOne(const Readings& readings) {
  const auto pair = readings.Pair("finish_each", "batched");
  if (!pair) return std::nullopt;
  const auto& [waited, batched] = *pair;
  return Fact{"one_launch",
              "A launch costs {waited} if the host waits for it, and {batched} in a batch of {launches}.",
              {{"waited", Figure::Seconds(1 / waited.Rate())},
               {"batched", Figure::Seconds(1 / batched.Rate())},
               {"launches", Figure::Count(batched.Size("launches"))}}};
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
                   {"new_kernel",
                    "As batched, but it creates the kernel object anew for each launch.",
                    NewKernel,
                    {},
                    IsLongest},
                   {"batched", "The host enqueues them all, and waits once.", Batched}},
      .techniques = {{.id = "batch",
                      .advice = "enqueue many launches, and wait only once",
                      .cure = "batched",
                      .slow = "finish_each",
                      .is_on_host = true},
                     {.id = "keep_kernels",
                      .advice = "create each kernel object once, and keep it",
                      .cure = "batched",
                      .slow = "new_kernel",
                      .is_on_host = true}},
      .facts = {CostOfOne},
  };
}

}  // namespace clgauge::families::launch
