#include "execute/bound_steps.h"

#include <algorithm>
#include <ctime>

#include "execute/bind_step.h"
#include "opencl/event_clock.h"
#include "support/stopwatch.h"

namespace clgauge {
namespace {

double ProcessCpuSeconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

}  // namespace

BoundSteps::BoundSteps(const Method& method, const Bindings& bindings)
    : queue_(bindings.queue), uses_(static_cast<double>(bindings.uses.size())) {
  for (const Memories& memories : bindings.uses) {
    for (const clgauge::Step& step : method.steps) steps_.push_back(BindStep(step, bindings, memories));
  }
  reads_events_ = method.scope == Scope::kSteps &&
                  std::ranges::all_of(steps_, [](const Step& step) { return step.has_event || !step.timed; });
}

Timing BoundSteps::Run() const {
  Timing timing;
  for (std::size_t index = 0; index < steps_.size();) {
    Timing left_out;
    index = RunStretch(index, steps_[index].timed ? timing : left_out);
  }
  return timing;
}

// Runs the steps from `index` for as long as they are all timed, or all not. Returns the index after them.
std::size_t BoundSteps::RunStretch(std::size_t index, Timing& timing) const {
  const bool timed = steps_[index].timed;
  const auto is_past_end = [&](std::size_t i) { return i == steps_.size() || steps_[i].timed != timed; };
  const bool reads_events = reads_events_ && timed;
  // Only the outer two steps get events, since each event costs the driver time.
  cl::Event first;
  cl::Event last;
  const double cpu_before = ProcessCpuSeconds();
  const Stopwatch stopwatch;
  for (; !is_past_end(index); index = Next(index)) {
    cl::Event* event = is_past_end(index + 1) ? &last : nullptr;
    if (first() == nullptr) event = &first;
    steps_[index].start(reads_events ? event : nullptr);
  }
  Finish();
  timing.wall_seconds += stopwatch.Seconds() / uses_;
  timing.cpu_seconds += (ProcessCpuSeconds() - cpu_before) / uses_;
  if (reads_events) {
    const double seconds = opencl::SecondsBetween(first, last() != nullptr ? last : first);
    timing.device_seconds = timing.device_seconds.value_or(0) + seconds / uses_;
  }
  return index;
}

std::vector<StepTiming> BoundSteps::RunOneByOne() const {
  std::vector<StepTiming> timings;
  for (std::size_t index = 0; index < steps_.size(); index = Next(index)) {
    const Step& step = steps_[index];
    cl::Event event;
    const Stopwatch stopwatch;
    step.start(&event);
    Finish();
    timings.push_back({.kernel = step.kernel,
                       .timed = step.timed,
                       .wall_seconds = stopwatch.Seconds(),
                       .device_seconds = step.has_event ? opencl::SecondsBetween(event, event) : 0});
  }
  return timings;
}

std::size_t BoundSteps::Next(std::size_t index) const {
  const std::size_t back = steps_[index].steps_back ? steps_[index].steps_back() : 0;
  return back > 0 ? index - back : index + 1;
}

void BoundSteps::Finish() const {
  if (queue_() != nullptr) queue_.finish();
}

}  // namespace clgauge
