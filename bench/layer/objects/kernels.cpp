// Kernel objects, and the arguments that have been set on each.
#include <cstring>
#include <string_view>
#include <utility>

#include "layer/objects/objects.h"
#include "layer/settings.h"

namespace clgauge::layer {
namespace {

// A clone starts with the arguments of its original.
std::shared_ptr<KernelObject> RegisterKernel(cl_kernel handle, const KernelObject* original = nullptr) {
  const auto query = driver.clGetKernelInfo;
  const auto program = Info<cl_program>(query, handle, CL_KERNEL_PROGRAM);
  if (program == nullptr) return nullptr;
  const std::string name = InfoText(query, handle, CL_KERNEL_FUNCTION_NAME);
  auto object = std::make_shared<KernelObject>();
  object->program = original == nullptr ? ProgramOf(program) : original->program;
  object->arguments.resize(Info<cl_uint>(query, handle, CL_KERNEL_NUM_ARGS));

  std::shared_ptr<KernelObject> stale = object;  // let go outside the lock
  const Locked<Objects> objects;
  if (original != nullptr) {
    object->arguments = original->arguments;
    object->version = original->version;
    object->has_exec_info = original->has_exec_info;
  }
  const std::shared_ptr<const Recipe>& recipe = object->program->recipe;
  const auto [place, is_first] = objects->kernels.try_emplace({recipe->hash, name}, Kernel{name, recipe});
  object->kernel = &place->second;
  object->is_first = is_first;
  objects->kernel_objects[handle].swap(stale);
  ++objects->kernel_objects_made;
  return object;
}

cl_kernel CreateKernel(cl_program program, const char* name, cl_int* status) {
  cl_kernel kernel = driver.clCreateKernel(program, name, status);
  if (kernel != nullptr) RegisterKernel(kernel);
  return kernel;
}

cl_int CreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  cl_uint own_count = 0;
  if (count == nullptr) count = &own_count;
  const cl_int status = driver.clCreateKernelsInProgram(program, room, kernels, count);
  for (cl_kernel kernel : ListOf(kernels, status == CL_SUCCESS ? *count : 0)) RegisterKernel(kernel);
  return status;
}

cl_kernel CloneKernel(cl_kernel original, cl_int* status) {
  cl_kernel kernel = driver.clCloneKernel(original, status);
  if (kernel != nullptr) RegisterKernel(kernel, KernelObjectOf(original).get());
  return kernel;
}

void SetArgument(Objects& objects, cl_kernel handle, cl_uint index, Argument::Kind kind, std::size_t bytes,
                 std::string_view value, const std::shared_ptr<Memory>* memory = nullptr) {
  const std::shared_ptr<KernelObject>* object = Find(objects.kernel_objects, handle);
  if (object == nullptr || index >= (*object)->arguments.size()) return;
  Argument& argument = (*object)->arguments[index];
  const bool has_same_memory = memory == nullptr ? argument.memory == nullptr : argument.memory == *memory;
  if (argument.kind == kind && argument.bytes == bytes && argument.value == value && has_same_memory) return;
  argument.kind = kind;
  argument.bytes = bytes;
  argument.value = value;
  argument.memory = memory == nullptr ? nullptr : *memory;
  argument.version = ++(*object)->version;
}

void* HandleIn(std::string_view value) {
  void* handle = nullptr;
  if (value.size() == sizeof handle) std::memcpy(&handle, value.data(), sizeof handle);
  return handle;
}

cl_int SetKernelArg(cl_kernel kernel, cl_uint index, std::size_t bytes, const void* passed) {
  using Kind = Argument::Kind;
  const cl_int status = driver.clSetKernelArg(kernel, index, bytes, passed);
  // A profile needs the arguments only to tell which launch is the first to use a buffer.
  const bool is_wanted = Asked().needs_sources() || PerProcess<Objects>::Get().fresh_memories > 0;
  if (status != CL_SUCCESS || !is_wanted) return status;
  const std::string_view value(static_cast<const char*>(passed), passed == nullptr ? 0 : bytes);
  void* handle = HandleIn(value);
  const Locked<Objects> objects;
  const std::shared_ptr<Memory>* memory = handle == nullptr ? nullptr : Find(objects->memories, handle);
  Kind kind = passed == nullptr ? Kind::kSizeAlone : Kind::kValue;
  if (handle != nullptr && objects->samplers.contains(handle)) kind = Kind::kSampler;
  SetArgument(*objects, kernel, index, memory == nullptr ? kind : Kind::kMemory, bytes, value, memory);
  return status;
}

cl_int SetKernelArgSvmPointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  const cl_int status = driver.clSetKernelArgSVMPointer(kernel, index, pointer);
  if (status != CL_SUCCESS) return status;
  auto* address = static_cast<std::byte*>(const_cast<void*>(pointer));
  const Locked<Objects> objects;
  const auto before = objects->svm_allocations.lower_bound(address);
  const bool is_within =
      before != objects->svm_allocations.end() && std::less()(address, before->first + before->second->bytes);
  SetArgument(*objects, kernel, index, Argument::Kind::kSvmPointer, sizeof pointer,
              {reinterpret_cast<const char*>(&pointer), sizeof pointer},
              is_within ? &before->second : nullptr);
  return status;
}

cl_int SetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, std::size_t bytes, const void* value) {
  const cl_int status = driver.clSetKernelExecInfo(kernel, name, bytes, value);
  const std::shared_ptr<KernelObject> object = status == CL_SUCCESS ? KernelObjectOf(kernel) : nullptr;
  if (object != nullptr) object->has_exec_info = true;
  return status;
}

}  // namespace

void* Argument::handle() const { return HandleIn(value); }

std::shared_ptr<KernelObject> KernelObjectOf(cl_kernel handle) {
  if (const Locked<Objects> objects; const auto* object = Find(objects->kernel_objects, handle))
    return *object;
  return RegisterKernel(handle);
}

void ForgetArgument(cl_kernel handle, cl_uint index) {
  SetArgument(*Locked<Objects>(), handle, index, Argument::Kind::kUnknown, 0, {});
}

void HookKernels(Dispatch& table) {
  table.clCreateKernel = CreateKernel;
  table.clCreateKernelsInProgram = CreateKernelsInProgram;
  table.clCloneKernel = CloneKernel;
  table.clRetainKernel = CountRetain<&Objects::kernel_objects, &Dispatch::clRetainKernel>;
  table.clReleaseKernel = CountRelease<&Objects::kernel_objects, &Dispatch::clReleaseKernel>;
  table.clSetKernelArg = SetKernelArg;
  table.clSetKernelArgSVMPointer = SetKernelArgSvmPointer;
  table.clSetKernelExecInfo = SetKernelExecInfo;
}

}  // namespace clgauge::layer
