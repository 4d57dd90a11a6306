// The ways in which a program learns that commands have ended.
#include <algorithm>
#include <vector>

#include "layer/profile/call.h"
#include "layer/profile/command.h"
#include "layer/profile/progress.h"

namespace clgauge::layer {
namespace {

cl_int Finish(cl_command_queue handle) {
  const Call call(Operation::kWait);
  Milestone all;
  if (const Locked<Profiler> state; Queue* queue = Find(state->queues, handle))
    all = {.queue = queue, .follows = queue->enqueued};
  const cl_int status = below_profiling.clFinish(handle);
  if (status == CL_SUCCESS) NoteWait(call.begin(), {&all, 1});
  return status;
}

cl_int WaitForEvents(cl_uint count, const cl_event* events) {
  const Call call(Operation::kWait);
  std::vector<Milestone> reached;
  for (const Locked<Profiler> state; cl_event event : ListOf(events, count))
    reached.push_back(MilestoneOf(*state, event));
  const cl_int status = below_profiling.clWaitForEvents(count, events);
  if (status == CL_SUCCESS) NoteWait(call.begin(), reached);
  return status;
}

cl_uint HeldReferences(cl_event event) {
  const Locked<Profiler> state;
  auto held = std::ranges::count(state->ended, event, &TimedCommand::event);
  for (const auto& [handle, queue] : state->queues)
    held += std::ranges::count(queue.timed, event, [](const auto& entry) { return entry.second.event; });
  return static_cast<cl_uint>(held);
}

cl_int GetEventInfo(cl_event event, cl_event_info name, std::size_t room, void* value, std::size_t* size) {
  const cl_int status = below_profiling.clGetEventInfo(event, name, room, value, size);
  if (status != CL_SUCCESS || value == nullptr) return status;
  if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && *static_cast<cl_int*>(value) == CL_COMPLETE)
    NoteSeenEnded(event);
  if (name == CL_EVENT_REFERENCE_COUNT) *static_cast<cl_uint*>(value) -= HeldReferences(event);
  return status;
}

cl_int ObserveCallback(cl_event event, cl_int when, EventNotify notify, void* data) {
  Milestone milestone;
  {
    const Locked<Profiler> state;
    state->has_one_observer = false;
    milestone = MilestoneOf(*state, event);
    if (milestone.queue != nullptr && milestone.queue->is_in_order) milestone.queue->unwatched = 0;
  }
  return when == CL_COMPLETE && notify != nullptr
             ? Watch(event, milestone, notify, data)
             : below_profiling.clSetEventCallback(event, when, notify, data);
}

// Its address may have been that of a command's event.
cl_event CreateUnknownEvent(cl_context context, cl_int* status) {
  cl_event event = below_profiling.clCreateUserEvent(context, status);
  Locked<Profiler>()->SlotOf(event) = {};
  return event;
}

}  // namespace

void TimeWaits(Dispatch& table) {
  table.clFinish = Finish;
  table.clWaitForEvents = WaitForEvents;
  table.clFlush = Timed<&Dispatch::clFlush, Operation::kWait>;
  table.clGetEventInfo = GetEventInfo;
  table.clSetEventCallback = ObserveCallback;
  table.clCreateUserEvent = CreateUnknownEvent;
}

}  // namespace clgauge::layer
