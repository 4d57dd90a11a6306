// Under --capture: follows kernels' arguments, and chooses the launches to save. That is a kernel's first,
// and any with at least twice the work-items of the one saved, since first launches are often small trials.
#include "profile/layer/capture_hooks.h"

#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include "profile/layer/call.h"
#include "profile/layer/sampling.h"
#include "profile/layer/snapshot.h"

namespace clgauge::profile::layer {
namespace {

struct KernelObject {
  std::map<cl_uint, Argument> arguments;
  Obstacle obstacle = Obstacle::kNone;
};

struct Saved {
  std::size_t work_items = 0;  // of the largest launch that was tried
  bool was_put_off = false;
  std::unique_ptr<Snapshot> snapshot;
};

struct Capturing {
  std::mutex mutex;
  std::unordered_map<void*, Argument::Kind> handles;  // tells them from numbers of a pointer's size
  std::unordered_map<cl_kernel, KernelObject> objects;
  std::set<cl_event> open_user_events;
  std::map<const Kernel*, Saved> saved;
  std::size_t bytes = 0;
};

Capturing* capturing = nullptr;  // never destroyed, like the settings
Dispatch below{};                // has the hooks that time a launch

void NoteHandle(void* handle, Argument::Kind kind) {
  if (capturing == nullptr || handle == nullptr) return;
  const std::lock_guard lock(capturing->mutex);
  capturing->handles[handle] = kind;
}

template <auto kEntry, Argument::Kind kKind, typename Handle, typename... Arguments>
Handle Create(Arguments... arguments) {
  Handle handle = (driver.*kEntry)(arguments...);
  NoteHandle(handle, kKind);
  return handle;
}

template <Argument::Kind kKind, auto... kEntries>
void HookCreation(Dispatch& table) {
  ((table.*kEntries = Create<kEntries, kKind>), ...);
}

cl_event CreateUserEvent(cl_context context, cl_int* status) {
  cl_event event = driver.clCreateUserEvent(context, status);
  const std::lock_guard lock(capturing->mutex);
  if (event != nullptr) capturing->open_user_events.insert(event);
  return event;
}

cl_int SetUserEventStatus(cl_event event, cl_int execution_status) {
  const cl_int status = driver.clSetUserEventStatus(event, execution_status);
  const std::lock_guard lock(capturing->mutex);
  if (status == CL_SUCCESS) capturing->open_user_events.erase(event);
  return status;
}

cl_int SetKernelArg(cl_kernel kernel, cl_uint index, std::size_t bytes, const void* value) {
  const cl_int status = driver.clSetKernelArg(kernel, index, bytes, value);
  if (status != CL_SUCCESS) return status;
  Argument argument{.kind = value == nullptr ? Argument::Kind::kSizeAlone : Argument::Kind::kValue,
                    .bytes = bytes};
  if (value != nullptr) argument.value.assign(static_cast<const char*>(value), bytes);
  if (value != nullptr && bytes == sizeof(void*)) std::memcpy(&argument.handle, value, bytes);
  const std::lock_guard lock(capturing->mutex);
  if (const auto known = capturing->handles.find(argument.handle); known != capturing->handles.end()) {
    argument.kind = known->second;
  }
  capturing->objects[kernel].arguments[index] = std::move(argument);
  return status;
}

cl_int SetKernelArgSvmPointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  const cl_int status = driver.clSetKernelArgSVMPointer(kernel, index, pointer);
  const std::lock_guard lock(capturing->mutex);
  if (status == CL_SUCCESS)
    capturing->objects[kernel].arguments[index] = {Argument::Kind::kSharedVirtualMemory};
  return status;
}

cl_int SetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, std::size_t bytes, const void* value) {
  const cl_int status = driver.clSetKernelExecInfo(kernel, name, bytes, value);
  const std::lock_guard lock(capturing->mutex);
  if (status == CL_SUCCESS && name == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
    capturing->objects[kernel].obstacle = bytes > 0 ? Obstacle::kSharedVirtualMemory : Obstacle::kNone;
  }
  return status;
}

const Kernel* KernelOf(cl_kernel handle) {
  if (const Locked state; state->kernel_objects.contains(handle)) return state->kernel_objects[handle];
  return AdoptKernel(handle);
}

bool IsAskedFor(const Kernel& kernel) {
  return Asked().only.empty() ||
         (',' + Asked().only + ',').find(',' + kernel.name + ',') != std::string::npos;
}

// The kernel object if this launch is to be saved. No other thread then saves a like one.
std::optional<KernelObject> Claim(cl_kernel handle, const Kernel& kernel, std::size_t work_items) {
  const std::lock_guard lock(capturing->mutex);
  Saved& saved = capturing->saved[&kernel];
  if (work_items == 0 || work_items / 2 < saved.work_items) return std::nullopt;
  if (!capturing->open_user_events.empty()) {
    if (std::exchange(saved.was_put_off, true)) return std::nullopt;
    return KernelObject{.obstacle = Obstacle::kUserEvents};
  }
  saved.work_items = work_items;
  return capturing->objects[handle];
}

bool ReserveRoom(std::size_t bytes) {
  const std::lock_guard lock(capturing->mutex);
  const bool fits = bytes <= kMostBytesOfLaunch && capturing->bytes + bytes <= kMostBytesOfProcess;
  if (fits) capturing->bytes += bytes;
  return fits;
}

void SaveBeforeLaunch(Snapshot& snapshot, cl_kernel handle, const Kernel& kernel, KernelObject object,
                      cl_uint wait_count, const cl_event* wait_list) {
  const Call call(Operation::kProfiler);
  std::vector<Argument> arguments(Info<cl_uint>(driver.clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS));
  for (cl_uint i = 0; i < arguments.size(); ++i) arguments[i] = object.arguments[i];
  snapshot.SaveRecipe(*kernel.recipe);
  snapshot.Refuse(object.obstacle);
  snapshot.SaveArguments(arguments);
  if (snapshot.is_refused()) return;
  if (!ReserveRoom(snapshot.bytes())) return snapshot.Refuse(Obstacle::kTooLarge);
  if (wait_count > 0 && driver.clWaitForEvents(wait_count, wait_list) != CL_SUCCESS) {
    snapshot.Refuse(Obstacle::kNotRead);
  }
  snapshot.SaveInputs();
}

void SaveAfterLaunch(std::unique_ptr<Snapshot> snapshot, const Kernel& kernel) {
  const Call call(Operation::kProfiler);
  snapshot->SaveOutputs();
  CollectEnded();
  snapshot->Complete();
  if (snapshot->is_refused()) return;
  const std::lock_guard lock(capturing->mutex);
  if (const auto smaller = std::exchange(capturing->saved[&kernel].snapshot, std::move(snapshot))) {
    capturing->bytes -= smaller->bytes();
    smaller->Discard();
  }
}

template <typename Enqueue>
cl_int Launch(cl_command_queue queue, cl_kernel handle, const LaunchSizes& sizes, cl_uint wait_count,
              const cl_event* wait_list, Enqueue enqueue) {
  const Kernel* kernel = KernelOf(handle);
  if (kernel == nullptr || !IsAskedFor(*kernel)) return enqueue();
  std::optional<KernelObject> object = Claim(handle, *kernel, sizes.work_items);
  if (!object) return enqueue();

  auto snapshot = std::make_unique<Snapshot>(queue, *kernel, sizes);
  SaveBeforeLaunch(*snapshot, handle, *kernel, std::move(*object), wait_count, wait_list);
  const cl_int status = enqueue();
  if (status == CL_SUCCESS) {
    SaveAfterLaunch(std::move(snapshot), *kernel);
    return status;
  }
  snapshot->Discard();
  const std::lock_guard lock(capturing->mutex);
  Saved& saved = capturing->saved[kernel];
  if (!saved.snapshot) saved.work_items = 0;
  return status;
}

cl_int EnqueueNdRange(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
                      const std::size_t* global, const std::size_t* local, cl_uint wait_count,
                      const cl_event* wait_list, cl_event* event) {
  LaunchSizes sizes{.dimensions = dimensions, .work_items = global != nullptr && dimensions <= 3 ? 1U : 0U};
  for (cl_uint i = 0; sizes.work_items > 0 && i < dimensions; ++i) {
    sizes.work_items *= sizes.global[i] = global[i];
    if (local != nullptr) sizes.local[i] = local[i];
    if (offset != nullptr) sizes.offset[i] = offset[i];
  }
  return Launch(queue, kernel, sizes, wait_count, wait_list, [&] {
    return below.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count,
                                        wait_list, event);
  });
}

cl_int EnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event* wait_list,
                   cl_event* event) {
  const LaunchSizes sizes{.dimensions = 1, .global = {1}, .local = {1}, .work_items = 1};
  return Launch(queue, kernel, sizes, wait_count, wait_list,
                [&] { return below.clEnqueueTask(queue, kernel, wait_count, wait_list, event); });
}

}  // namespace

void NoteNewObject(cl_mem memory) { NoteHandle(memory, Argument::Kind::kMemory); }

void NoteNewObject(cl_kernel kernel, cl_kernel original) {
  if (capturing == nullptr || kernel == nullptr) return;
  const std::lock_guard lock(capturing->mutex);
  capturing->objects[kernel] = original == nullptr ? KernelObject() : capturing->objects[original];
}

void HookCapture(Dispatch& table) {
  using D = Dispatch;
  capturing = new Capturing;
  below = table;
  // Only capture needs to know of these.
  HookCreation<Argument::Kind::kMemory, &D::clCreateSubBuffer, &D::clCreatePipe, &D::clCreateFromGLBuffer,
               &D::clCreateFromGLTexture, &D::clCreateFromGLTexture2D, &D::clCreateFromGLRenderbuffer>(table);
  HookCreation<Argument::Kind::kSampler, &D::clCreateSampler, &D::clCreateSamplerWithProperties>(table);
  table.clCreateUserEvent = CreateUserEvent;
  table.clSetUserEventStatus = SetUserEventStatus;
  table.clSetKernelArg = SetKernelArg;
  table.clSetKernelArgSVMPointer = SetKernelArgSvmPointer;
  table.clSetKernelExecInfo = SetKernelExecInfo;
  table.clEnqueueNDRangeKernel = EnqueueNdRange;
  table.clEnqueueTask = EnqueueTask;
}

}  // namespace clgauge::profile::layer
