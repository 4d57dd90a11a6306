// Buffers and images: whether each takes the place of one that was released, and what it is filled with.
#include <optional>
#include <tuple>

#include "profile/layer/call.h"
#include "profile/layer/capture_hooks.h"

namespace clgauge::profile::layer {
namespace {

Operation Register(cl_mem handle, std::size_t bytes) {
  const Locked state;
  std::size_t& released = state->released_buffers[Magnitude(bytes)];
  const bool is_reallocated = released > 0;
  if (is_reallocated) --released;
  state->buffers[handle] = {.magnitude = Magnitude(bytes), .is_reallocated = is_reallocated};
  return is_reallocated ? Operation::kReallocate : Operation::kAllocate;
}

// Making a buffer from the host's data is an upload. An image's rows may have gaps, so its data is not read.
void CountUpload(cl_context context, Bytes data, bool is_readable, Nanoseconds begin, Nanoseconds end) {
  const auto devices = InfoList<cl_device_id>(driver.clGetContextInfo, context, CL_CONTEXT_DEVICES);
  const std::uint8_t device = devices.empty() ? 0 : DeviceNumber(devices.front());
  const auto past = is_readable ? ProcessState().contents.NoteUpload(device, data) : Contents::Past::kNew;
  const Locked state;
  Tally& tally = *state->SeriesOf({Operation::kUpload, device, Magnitude(data.size())}).tally;
  state->writer.log().timeline.Add(Activity::kTransferCall, begin, end);
  CountCall(*state, tally, begin, end);
  tally.in_unhindered_calls += end - begin;
  tally.bytes += data.size();
  CountPast(tally, past);
}

// `kFlagsAt` is the place of the cl_mem_flags among the arguments after the context.
template <auto kEntry, std::size_t kFlagsAt, typename... Arguments>
cl_mem Create(cl_context context, Arguments... arguments) {
  const std::tuple listed(arguments...);
  const bool copies = (std::get<kFlagsAt>(listed) & CL_MEM_COPY_HOST_PTR) != 0;
  std::optional<Call> call;
  if (!copies) call.emplace(Operation::kAllocate);
  const Nanoseconds begin = SinceOrigin();
  cl_mem handle = (driver.*kEntry)(context, arguments...);
  const Nanoseconds end = SinceOrigin();
  if (handle == nullptr) return handle;

  NoteNewObject(handle);
  const auto bytes = Info<std::size_t>(driver.clGetMemObjectInfo, handle, CL_MEM_SIZE);
  const Operation operation = Register(handle, bytes);
  if (call) {
    call->CountAs(operation);
  } else {
    const auto type = Info<cl_mem_object_type>(driver.clGetMemObjectInfo, handle, CL_MEM_TYPE);
    const auto* data = static_cast<const std::byte*>(std::get<void*>(listed));
    CountUpload(context, {data, bytes}, type == CL_MEM_OBJECT_BUFFER, begin, end);
  }
  return handle;
}

cl_int Retain(cl_mem handle) {
  if (const Locked state; state->buffers.contains(handle)) ++state->buffers[handle].references;
  return driver.clRetainMemObject(handle);
}

// Returns how the release counts.
Operation DropReference(cl_mem handle) {
  const Locked state;
  const auto found = state->buffers.find(handle);
  if (found == state->buffers.end() || --found->second.references > 0) return Operation::kRelease;
  const Buffer buffer = state->buffers.extract(found).mapped();
  ++state->released_buffers[buffer.magnitude];
  return buffer.is_reallocated ? Operation::kReleaseReallocated : Operation::kRelease;
}

cl_int Release(cl_mem handle) {
  const Call call(DropReference(handle));
  return driver.clReleaseMemObject(handle);
}

}  // namespace

void HookBuffers(Dispatch& table) {
  table.clCreateBuffer = Create<&Dispatch::clCreateBuffer, 0>;
  table.clCreateImage = Create<&Dispatch::clCreateImage, 0>;
  table.clCreateImage2D = Create<&Dispatch::clCreateImage2D, 0>;
  table.clCreateImage3D = Create<&Dispatch::clCreateImage3D, 0>;
  table.clCreateBufferWithProperties = Create<&Dispatch::clCreateBufferWithProperties, 1>;
  table.clCreateImageWithProperties = Create<&Dispatch::clCreateImageWithProperties, 1>;
  table.clRetainMemObject = Retain;
  table.clReleaseMemObject = Release;
  table.clSVMAlloc = Timed<&Dispatch::clSVMAlloc, Operation::kAllocate>;
  table.clSVMFree = Timed<&Dispatch::clSVMFree, Operation::kRelease>;
}

}  // namespace clgauge::profile::layer
