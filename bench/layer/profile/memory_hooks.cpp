// Buffers and images: whether each takes the place of one that was released, and what it is filled with.
#include <optional>
#include <tuple>

#include "layer/profile/call.h"
#include "layer/profile/command.h"

namespace clgauge::layer {
namespace {

Operation NoteAllocation(Memory& memory) {
  const Locked<Profiler> state;
  std::size_t& released = state->released_buffers[Magnitude(memory.bytes)];
  if (released == 0 || memory.root != nullptr) return Operation::kAllocate;
  --released;
  memory.is_reallocated = true;
  return Operation::kReallocate;
}

// Making a buffer from the host's data is an upload. An image's rows may have gaps, so its data is not read.
void CountUpload(cl_context context, const Memory& memory, const void* host, Interval call) {
  const auto devices = InfoList<cl_device_id>(driver.clGetContextInfo, context, CL_CONTEXT_DEVICES);
  const std::uint8_t device = devices.empty() ? 0 : DeviceNumber(devices.front());
  Tally* tally = nullptr;
  {
    const Locked<Profiler> state;
    tally = state->SeriesOf({Operation::kUpload, device, Magnitude(memory.bytes)}).tally;
    state->writer.log().timeline.Add(Activity::kTransferCall, call.begin, call.end);
    CountCall(*state, *tally, {.begin = call.begin, .end = call.end, .size = {memory.bytes}});
    tally->in_unhindered_calls += call.end - call.begin;
    tally->bytes += memory.bytes;
  }
  if (memory.type != CL_MEM_OBJECT_BUFFER || !Asked().compares_transfers) return;
  const Bytes data(static_cast<const std::byte*>(host), memory.bytes);
  CountPast(*tally, PerProcess<Profiler>::Get().contents.NoteUpload(device, data));
}

// `kFlagsAt` is the place of the cl_mem_flags among the arguments after the context.
template <auto kEntry, std::size_t kFlagsAt, typename... Arguments>
cl_mem TimeAllocation(cl_context context, Arguments... arguments) {
  const std::tuple listed(arguments...);
  std::optional<Call> call;
  if ((std::get<kFlagsAt>(listed) & CL_MEM_COPY_HOST_PTR) == 0) call.emplace(Operation::kAllocate);
  const Nanoseconds begin = SinceOrigin();
  cl_mem handle = (below_profiling.*kEntry)(context, arguments...);
  const Nanoseconds end = SinceOrigin();
  const std::shared_ptr<Memory> memory = MemoryOf(handle);
  if (memory == nullptr) return handle;

  const Operation operation = NoteAllocation(*memory);
  if (call) {
    call->CountAs(operation);
  } else {
    CountUpload(context, *memory, std::get<void*>(listed), {begin, end});
  }
  return handle;
}

cl_int TimeRelease(cl_mem handle) {
  const std::shared_ptr<Memory> memory = MemoryOf(handle);
  Call call(Operation::kRelease);
  const cl_int status = below_profiling.clReleaseMemObject(handle);
  if (memory == nullptr || !memory->is_released || memory->root != nullptr) return status;
  ++Locked<Profiler>()->released_buffers[Magnitude(memory->bytes)];
  if (memory->is_reallocated) call.CountAs(Operation::kReleaseReallocated);
  return status;
}

// A kernel can tell the host through fine-grained memory how far the queue has come.
void* TimeSvmAllocation(cl_context context, cl_svm_mem_flags flags, std::size_t bytes, cl_uint alignment) {
  const Call call(Operation::kAllocate);
  if ((flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0) Locked<Profiler>()->has_one_observer = false;
  return below_profiling.clSVMAlloc(context, flags, bytes, alignment);
}

}  // namespace

void TimeMemory(Dispatch& table) {
  table.clCreateBuffer = TimeAllocation<&Dispatch::clCreateBuffer, 0>;
  table.clCreateImage = TimeAllocation<&Dispatch::clCreateImage, 0>;
  table.clCreateImage2D = TimeAllocation<&Dispatch::clCreateImage2D, 0>;
  table.clCreateImage3D = TimeAllocation<&Dispatch::clCreateImage3D, 0>;
  table.clCreateBufferWithProperties = TimeAllocation<&Dispatch::clCreateBufferWithProperties, 1>;
  table.clCreateImageWithProperties = TimeAllocation<&Dispatch::clCreateImageWithProperties, 1>;
  table.clReleaseMemObject = TimeRelease;
  table.clSVMAlloc = TimeSvmAllocation;
  table.clSVMFree = Timed<&Dispatch::clSVMFree, Operation::kRelease>;
}

}  // namespace clgauge::layer
