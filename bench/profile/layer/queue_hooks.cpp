// Contexts, queues and events. Every queue gets profiling, and the program sees only what it asked for.
#include <algorithm>

#include "profile/layer/call.h"
#include "profile/layer/sampling.h"

namespace clgauge::profile::layer {
namespace {

using Properties = std::vector<cl_queue_properties>;

constexpr cl_command_queue_properties kProfiling = CL_QUEUE_PROFILING_ENABLE;

void Register(cl_command_queue handle, bool hides_profiling, std::optional<Properties> asked = std::nullopt) {
  Queue* queue = handle == nullptr ? nullptr : AdoptQueue(handle);
  if (queue == nullptr) return;
  const Locked state;
  queue->hides_profiling = hides_profiling;
  queue->asked_properties = std::move(asked);
}

std::optional<Queue> Find(cl_command_queue handle) {
  const Locked state;
  const auto found = state->queues.find(handle);
  return found == state->queues.end() ? std::nullopt : std::optional(found->second);
}

cl_command_queue CreateQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                             cl_int* status) {
  const Call call(Operation::kSetUp);
  cl_command_queue queue = driver.clCreateCommandQueue(context, device, flags | kProfiling, status);
  Register(queue, (flags & kProfiling) == 0);
  return queue;
}

cl_command_queue CreateQueueWithProperties(cl_context context, cl_device_id device,
                                           const cl_queue_properties* list, cl_int* status) {
  const Call call(Operation::kSetUp);
  Properties asked;
  std::optional<std::size_t> flags_at;
  for (const cl_queue_properties* pair = list; pair != nullptr && pair[0] != 0; pair += 2) {
    asked.insert(asked.end(), pair, pair + 2);
    if (pair[0] == CL_QUEUE_PROPERTIES) flags_at = asked.size() - 1;
  }
  if (flags_at && (asked[*flags_at] & (kProfiling | CL_QUEUE_ON_DEVICE)) != 0) {
    cl_command_queue queue = driver.clCreateCommandQueueWithProperties(context, device, list, status);
    Register(queue, false);
    return queue;
  }
  Properties passed = asked;
  if (!flags_at) passed.insert(passed.end(), {CL_QUEUE_PROPERTIES, 0});
  passed[flags_at.value_or(passed.size() - 1)] |= kProfiling;
  passed.push_back(0);
  if (list != nullptr) asked.push_back(0);
  cl_command_queue queue = driver.clCreateCommandQueueWithProperties(context, device, passed.data(), status);
  Register(queue, true, std::move(asked));
  return queue;
}

cl_int GetQueueInfo(cl_command_queue handle, cl_command_queue_info name, std::size_t room, void* value,
                    std::size_t* size) {
  const bool is_about_properties = name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_PROPERTIES_ARRAY;
  const std::optional<Queue> queue = is_about_properties ? Find(handle) : std::nullopt;
  if (queue && name == CL_QUEUE_PROPERTIES_ARRAY && queue->asked_properties) {
    const Bytes answer = std::as_bytes(std::span(*queue->asked_properties));
    const cl_int status = driver.clGetCommandQueueInfo(handle, name, 0, nullptr, size);
    if (status != CL_SUCCESS) return status;
    if (value != nullptr && room < answer.size()) return CL_INVALID_VALUE;
    if (value != nullptr) std::ranges::copy(answer, static_cast<std::byte*>(value));
    if (size != nullptr) *size = answer.size();
    return CL_SUCCESS;
  }
  const cl_int status = driver.clGetCommandQueueInfo(handle, name, room, value, size);
  if (status == CL_SUCCESS && value != nullptr && name == CL_QUEUE_PROPERTIES && queue &&
      queue->hides_profiling) {
    *static_cast<cl_command_queue_properties*>(value) &= ~kProfiling;
  }
  return status;
}

// A program may learn from either of these that a command has ended, and never wait for it.
cl_int GetEventProfilingInfo(cl_event event, cl_profiling_info name, std::size_t room, void* value,
                             std::size_t* size) {
  const auto queue = Find(Info<cl_command_queue>(driver.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE));
  if (queue && queue->hides_profiling) return CL_PROFILING_INFO_NOT_AVAILABLE;
  const cl_int status = driver.clGetEventProfilingInfo(event, name, room, value, size);
  CollectEnded();
  return status;
}

cl_int GetEventInfo(cl_event event, cl_event_info name, std::size_t room, void* value, std::size_t* size) {
  const cl_int status = driver.clGetEventInfo(event, name, room, value, size);
  if (status != CL_SUCCESS || value == nullptr) return status;
  if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && *static_cast<cl_int*>(value) <= CL_COMPLETE) {
    ThreadNumber(*Locked());
    CollectEnded();
  } else if (name == CL_EVENT_REFERENCE_COUNT) {
    const Locked state;
    *static_cast<cl_uint*>(value) -=
        static_cast<cl_uint>(std::ranges::count(state->timed_commands, event, &TimedCommand::event));
  }
  return status;
}

template <typename... Arguments>
cl_int SetEventCallback(Arguments... arguments) {
  Locked()->has_one_observer = false;
  return driver.clSetEventCallback(arguments...);
}

// The events that the layer holds would keep a queue or a context alive.
template <auto kEntry, typename Handle>
cl_int Release(Handle handle) {
  CollectEnded();
  const Call call(Operation::kSetUp);
  return (driver.*kEntry)(handle);
}

}  // namespace

Queue* AdoptQueue(cl_command_queue handle) {
  const auto device = Info<cl_device_id>(driver.clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE);
  if (device == nullptr) return nullptr;
  const auto flags =
      Info<cl_command_queue_properties>(driver.clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES);
  const std::uint8_t device_number = DeviceNumber(device);
  const Locked state;
  return &(state->queues[handle] = {.number = ++state->queues_made,
                                    .device = device_number,
                                    .is_in_order = (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0,
                                    .has_profiling = (flags & kProfiling) != 0});
}

void HookQueues(Dispatch& table) {
  table.clGetDeviceIDs = Timed<&Dispatch::clGetDeviceIDs, Operation::kSetUp>;
  table.clCreateContext = Timed<&Dispatch::clCreateContext, Operation::kSetUp>;
  table.clCreateContextFromType = Timed<&Dispatch::clCreateContextFromType, Operation::kSetUp>;
  table.clReleaseContext = Release<&Dispatch::clReleaseContext>;
  table.clCreateCommandQueue = CreateQueue;
  table.clCreateCommandQueueWithProperties = CreateQueueWithProperties;
  table.clReleaseCommandQueue = Release<&Dispatch::clReleaseCommandQueue>;
  table.clGetCommandQueueInfo = GetQueueInfo;
  table.clGetEventProfilingInfo = GetEventProfilingInfo;
  table.clGetEventInfo = GetEventInfo;
  table.clSetEventCallback = SetEventCallback;
}

}  // namespace clgauge::profile::layer
