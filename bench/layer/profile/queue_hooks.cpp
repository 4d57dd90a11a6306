// Contexts and queues. Every queue gets profiling, and the program sees only what it asked for.
#include <algorithm>

#include "layer/objects/extensions.h"
#include "layer/profile/call.h"
#include "layer/profile/progress.h"

namespace clgauge::layer {
namespace {

using Properties = std::vector<cl_queue_properties>;

constexpr cl_command_queue_properties kProfiling = CL_QUEUE_PROFILING_ENABLE;

void RegisterQueue(cl_command_queue handle, bool hides_profiling,
                   std::optional<Properties> asked = std::nullopt) {
  Queue* queue = handle == nullptr ? nullptr : AdoptQueue(handle);
  if (queue == nullptr) return;
  const Locked<Profiler> state;
  queue->hides_profiling = hides_profiling;
  queue->asked_properties = std::move(asked);
}

bool HidesProfiling(cl_command_queue handle) {
  const Locked<Profiler> state;
  const Queue* queue = Find(state->queues, handle);
  return queue != nullptr && queue->hides_profiling;
}

std::optional<Properties> AskedProperties(cl_command_queue handle) {
  const Locked<Profiler> state;
  const Queue* queue = Find(state->queues, handle);
  return queue == nullptr ? std::nullopt : queue->asked_properties;
}

cl_command_queue CreateQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                             cl_int* status) {
  const Call call(Operation::kSetUp);
  cl_command_queue queue = driver.clCreateCommandQueue(context, device, flags | kProfiling, status);
  RegisterQueue(queue, (flags & kProfiling) == 0);
  return queue;
}

// `create` is OpenCL 2.0's function, or that of cl_khr_create_command_queue.
cl_command_queue CreateQueueBy(decltype(Dispatch::clCreateCommandQueueWithProperties) create,
                               cl_context context, cl_device_id device, const cl_queue_properties* list,
                               cl_int* status) {
  const Call call(Operation::kSetUp);
  Properties asked;
  std::optional<std::size_t> flags_at;
  for (const cl_queue_properties* pair = list; pair != nullptr && pair[0] != 0; pair += 2) {
    asked.insert(asked.end(), pair, pair + 2);
    if (pair[0] == CL_QUEUE_PROPERTIES) flags_at = asked.size() - 1;
  }
  if (flags_at && (asked[*flags_at] & (kProfiling | CL_QUEUE_ON_DEVICE)) != 0) {
    cl_command_queue queue = create(context, device, list, status);
    RegisterQueue(queue, false);
    return queue;
  }
  Properties passed = asked;
  if (!flags_at) passed.insert(passed.end(), {CL_QUEUE_PROPERTIES, 0});
  passed[flags_at.value_or(passed.size() - 1)] |= kProfiling;
  passed.push_back(0);
  if (list != nullptr) asked.push_back(0);
  cl_command_queue queue = create(context, device, passed.data(), status);
  RegisterQueue(queue, true, std::move(asked));
  return queue;
}

cl_int GetQueueInfo(cl_command_queue handle, cl_command_queue_info name, std::size_t room, void* value,
                    std::size_t* size) {
  if (const auto asked = name == CL_QUEUE_PROPERTIES_ARRAY ? AskedProperties(handle) : std::nullopt) {
    const Bytes answer = std::as_bytes(std::span(*asked));
    const cl_int status = driver.clGetCommandQueueInfo(handle, name, 0, nullptr, size);
    if (status != CL_SUCCESS) return status;
    if (value != nullptr && room < answer.size()) return CL_INVALID_VALUE;
    if (value != nullptr) std::ranges::copy(answer, static_cast<std::byte*>(value));
    if (size != nullptr) *size = answer.size();
    return CL_SUCCESS;
  }
  const cl_int status = driver.clGetCommandQueueInfo(handle, name, room, value, size);
  if (status == CL_SUCCESS && value != nullptr && name == CL_QUEUE_PROPERTIES && HidesProfiling(handle)) {
    *static_cast<cl_command_queue_properties*>(value) &= ~kProfiling;
  }
  return status;
}

cl_int GetEventProfilingInfo(cl_event event, cl_profiling_info name, std::size_t room, void* value,
                             std::size_t* size) {
  if (HidesProfiling(Info<cl_command_queue>(driver.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE)))
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  const cl_int status = driver.clGetEventProfilingInfo(event, name, room, value, size);
  // A program may learn in this way that a command has ended, and never wait for it.
  if (status == CL_SUCCESS && name == CL_PROFILING_COMMAND_END && value != nullptr &&
      *static_cast<cl_ulong*>(value) != 0) {
    NoteSeenEnded(event);
  }
  return status;
}

void* TimeQueuesOfExtension(std::string_view name, void* function) {
  void* stand_in =
      name == "clCreateCommandQueueWithPropertiesKHR" ? ExtensionHook<CreateQueueBy>::For(function) : nullptr;
  return stand_in == nullptr ? function : stand_in;
}

// The events that the layer holds would keep a queue or a context alive.
template <auto kEntry, typename Handle>
cl_int ReadAndLetGo(Handle handle) {
  ReadEnded();
  const Call call(Operation::kSetUp);
  return (below_profiling.*kEntry)(handle);
}

}  // namespace

Queue* AdoptQueue(cl_command_queue handle) {
  const auto device = Info<cl_device_id>(driver.clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE);
  if (device == nullptr) return nullptr;
  const auto flags =
      Info<cl_command_queue_properties>(driver.clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES);
  const std::uint8_t device_number = DeviceNumber(device);
  const Locked<Profiler> state;
  // If an earlier queue had this address, its commands have ended. Their numbers go on.
  Queue& queue = state->queues[handle];
  NoteReached(*state, {.queue = &queue, .follows = queue.enqueued});
  queue = {.number = ++state->queues_made,
           .device = device_number,
           .is_in_order = (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0,
           .has_profiling = (flags & kProfiling) != 0,
           .enqueued = queue.enqueued,
           .ended = queue.ended};
  return &queue;
}

void TimeQueues(Dispatch& table) {
  table.clGetDeviceIDs = Timed<&Dispatch::clGetDeviceIDs, Operation::kSetUp>;
  table.clCreateContext = Timed<&Dispatch::clCreateContext, Operation::kSetUp>;
  table.clCreateContextFromType = Timed<&Dispatch::clCreateContextFromType, Operation::kSetUp>;
  table.clReleaseContext = ReadAndLetGo<&Dispatch::clReleaseContext>;
  table.clCreateCommandQueue = CreateQueue;
  table.clCreateCommandQueueWithProperties = [](auto... arguments) {
    return CreateQueueBy(driver.clCreateCommandQueueWithProperties, arguments...);
  };
  table.clReleaseCommandQueue = ReadAndLetGo<&Dispatch::clReleaseCommandQueue>;
  table.clGetCommandQueueInfo = GetQueueInfo;
  table.clGetEventProfilingInfo = GetEventProfilingInfo;
  HookExtensions<below_profiling, TimeQueuesOfExtension>(table);
}

}  // namespace clgauge::layer
