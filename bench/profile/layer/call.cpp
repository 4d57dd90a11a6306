#include "profile/layer/call.h"

namespace clgauge::profile::layer {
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

}  // namespace

std::uint32_t ThreadNumber(State& state) {
  thread_local std::uint32_t number = 0;
  if (number == 0) number = ++state.threads;
  if (number > 1) state.has_one_observer = false;
  return number;
}

void CountCall(State& state, Tally& tally, Nanoseconds begin, Nanoseconds end) {
  ++tally.calls;
  tally.in_calls += end - begin;
  state.writer.AddSpan(tally, {.begin = begin, .end = end, .track = ThreadNumber(state)});
}

Call::Call(Operation operation) : operation_(operation) {
  Locked()->writer.BeginCall(ActivityOf(operation_), begin_);
}

Call::~Call() {
  const Nanoseconds end = SinceOrigin();
  const Locked state;
  state->writer.EndCall(ActivityOf(operation_), begin_, end);
  CountCall(*state, *state->SeriesOf({.operation = operation_}).tally, begin_, end);
}

}  // namespace clgauge::profile::layer
