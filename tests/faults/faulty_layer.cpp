// The faulty driver's counterpart for tests of clgauge's layer, which must have it below. It behaves as
// other makers' drivers do, and aborts where they would stall or deadlock.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>
#include <thread>

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <sys/uio.h>
#include <unistd.h>

namespace {

cl_icd_dispatch below{};
cl_icd_dispatch hooks{};
thread_local bool is_in_callback = false;

void Forbid(bool has_happened, const char* what) {
  if (!has_happened) return;
  std::fprintf(stderr, "the faulty layer: %s\n", what);
  std::abort();
}

// ROCm drains the GPU for this, Intel's driver runs callbacks in it, and Mesa's blocks.
void ForbidAskingUnfinished(cl_event event) {
  cl_int status = CL_COMPLETE;
  below.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  Forbid(status > CL_COMPLETE, "an unfinished event was asked");
}

// ROCm runs callbacks on the queue's only thread.
template <auto kEntry, typename... Arguments>
cl_int Wait(Arguments... arguments) {
  Forbid(is_in_callback, "a callback waited");
  return (below.*kEntry)(arguments...);
}

cl_int SetCallback(cl_event event, cl_int when, void(CL_CALLBACK* notify)(cl_event, cl_int, void*),
                   void* data) {
  using Callback = std::pair<decltype(notify), void*>;
  const auto run = [](cl_event ended, cl_int status, void* callback) {
    const std::unique_ptr<Callback> owned(static_cast<Callback*>(callback));
    is_in_callback = true;
    owned->first(ended, status, owned->second);
    is_in_callback = false;
  };
  return below.clSetEventCallback(event, when, run, new Callback(notify, data));
}

// Intel's driver takes pointers to the device's memory, which the host cannot read.
cl_int Upload(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
              const void* from, cl_uint count, const cl_event* waits, cl_event* event) {
  char byte = 0;
  const iovec into{&byte, 1};
  const iovec first{const_cast<void*>(from), 1};
  if (process_vm_readv(getpid(), &into, 1, &first, 1, 0) == 1)
    return below.clEnqueueWriteBuffer(queue, buffer, blocks, offset, bytes, from, count, waits, event);
  const cl_int status = below.clEnqueueMarkerWithWaitList(queue, count, waits, event);
  return blocks == CL_FALSE ? status : below.clFinish(queue);
}

// NVIDIA's driver copies from its pinned memory to the program's after the event has ended.
template <typename... Arguments>
cl_int Download(cl_command_queue queue, cl_mem buffer, cl_bool blocks, Arguments... arguments) {
  Forbid(blocks != CL_FALSE && is_in_callback, "a callback waited");
  const cl_int status = below.clEnqueueReadBuffer(queue, buffer, blocks, arguments...);
  if (blocks != CL_FALSE) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  return status;
}

cl_int SetPointer(cl_kernel kernel, cl_uint index, const void* memory) {
  return below.clSetKernelArg(kernel, index, sizeof memory, &memory);
}

void* FunctionOfExtension(cl_platform_id platform, const char* name) {
  if (std::string_view(name) == "clSetKernelArgMemPointerINTEL") return reinterpret_cast<void*>(SetPointer);
  if (std::string_view(name) == "clCreateCommandQueueWithPropertiesKHR")
    return reinterpret_cast<void*>(below.clCreateCommandQueueWithProperties);
  return below.clGetExtensionFunctionAddressForPlatform(platform, name);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the loader looks these names up
extern "C" {

cl_int clGetLayerInfo(cl_layer_info name, size_t /*room*/, void* value, size_t* size) {
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (value != nullptr) *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
  if (size != nullptr) *size = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                   const cl_icd_dispatch** own) {
  *own_entries = std::min<cl_uint>(entries, sizeof below / sizeof(void*));
  *own = &hooks;
  std::memcpy(&below, target, *own_entries * sizeof(void*));
  hooks.clGetEventInfo = [](cl_event event, cl_event_info name, auto... answer) {
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS) ForbidAskingUnfinished(event);
    return below.clGetEventInfo(event, name, answer...);
  };
  hooks.clGetEventProfilingInfo = [](cl_event event, auto... question) {
    ForbidAskingUnfinished(event);
    return below.clGetEventProfilingInfo(event, question...);
  };
  hooks.clFinish = Wait<&cl_icd_dispatch::clFinish>;
  hooks.clWaitForEvents = Wait<&cl_icd_dispatch::clWaitForEvents>;
  hooks.clSetEventCallback = SetCallback;
  hooks.clEnqueueWriteBuffer = Upload;
  hooks.clEnqueueReadBuffer = Download;
  hooks.clGetExtensionFunctionAddressForPlatform = FunctionOfExtension;
  return CL_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
