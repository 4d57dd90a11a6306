#include "layer/profile/call.h"

namespace clgauge::layer {
namespace {

Activity ActivityOf(Operation operation) {
  switch (operation) {
    case Operation::kSetUp:
      return Activity::kStartUpCall;
    case Operation::kCreateProgram:
    case Operation::kBuild:
    case Operation::kRebuild:
    case Operation::kCreateKernel:
    case Operation::kRecreateKernel:
      return Activity::kBuildCall;
    case Operation::kProfiler:
      return Activity::kProfiler;
    default:
      return Activity::kOtherCall;
  }
}

// The last kernel object that this thread has made again, unless it has enqueued or waited since.
struct NewKernelObject {
  cl_kernel handle = nullptr;
  Nanoseconds made = 0;
};

thread_local NewKernelObject new_kernel_object;

}  // namespace

std::uint32_t ThreadNumber(Profiler& state) {
  thread_local std::uint32_t number = 0;
  if (number == 0) number = ++state.threads;
  if (number > 1) state.has_one_observer = false;
  return number;
}

void CountCall(Profiler& state, Tally& tally, Span span) {
  if (tally.operation >= Operation::kLaunch) new_kernel_object.handle = nullptr;
  ++tally.calls;
  tally.in_calls += span.end - span.begin;
  span.track = ThreadNumber(state);
  state.writer.AddSpan(tally, span);
}

void NoteNewKernelObject(cl_kernel kernel) { new_kernel_object = {kernel, SinceOrigin()}; }

void NoteUseOfKernelObject(cl_kernel kernel) {
  constexpr Nanoseconds kLongestWrapping = 10'000'000;  // more than that is other work
  if (kernel == nullptr || new_kernel_object.handle != kernel) return;
  new_kernel_object.handle = nullptr;
  const Nanoseconds taken = SinceOrigin() - new_kernel_object.made;
  if (taken > kLongestWrapping) return;
  const Locked<Profiler> state;
  Tally& tally = *state->SeriesOf({.operation = Operation::kWrapKernel}).tally;
  ++tally.calls;
  tally.in_calls += taken;
}

Call::Call(Operation operation) : operation_(operation) {
  Locked<Profiler>()->writer.BeginCall(ActivityOf(operation_), begin_);
}

Call::~Call() {
  constexpr Nanoseconds kShortestCompile = 1'000'000;
  constexpr std::size_t kMostCompiles = 256;
  const Nanoseconds end = SinceOrigin();
  const Locked<Profiler> state;
  state->writer.EndCall(ActivityOf(operation_), begin_, end);
  CountCall(*state, *state->SeriesOf({.operation = operation_}).tally, {.begin = begin_, .end = end});
  if (ActivityOf(operation_) != Activity::kBuildCall || end - begin_ < kShortestCompile) return;
  if (state->compiles.size() == kMostCompiles) state->compiles.pop_front();
  state->compiles.push_back({begin_, end});
}

}  // namespace clgauge::layer
