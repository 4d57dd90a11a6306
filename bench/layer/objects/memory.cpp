// Buffers, images, samplers and shared virtual memory: which handles they have, and which bytes they cover.
#include <algorithm>

#include "layer/objects/objects.h"

namespace clgauge::layer {
namespace {

constexpr std::size_t kLeastFreshBytes = 256 << 10;

// With the gaps between its rows and slices.
std::size_t ImageBytesOnHost(cl_mem image) {
  const auto info = [&](cl_image_info name) { return Info<std::size_t>(driver.clGetImageInfo, image, name); };
  return std::max(info(CL_IMAGE_ROW_PITCH) * info(CL_IMAGE_HEIGHT),
                  info(CL_IMAGE_SLICE_PITCH) * std::max(info(CL_IMAGE_DEPTH), info(CL_IMAGE_ARRAY_SIZE)));
}

void PlaceWithin(const std::shared_ptr<Memory>& parent, Memory& memory) {
  if (memory.type == CL_MEM_OBJECT_BUFFER) {
    memory.offset = Info<std::size_t>(driver.clGetMemObjectInfo, memory.handle, CL_MEM_OFFSET);
  } else {
    memory.bytes = parent->bytes;
  }
  memory.host = parent->host == nullptr ? nullptr : parent->host + memory.offset;
  memory.offset += parent->offset;
  memory.root = parent->root == nullptr ? parent : parent->root;
  memory.is_foreign = parent->is_foreign;
}

void RegisterMemory(cl_mem handle, bool is_foreign) {
  const auto query = driver.clGetMemObjectInfo;
  const auto flags = Info<cl_mem_flags>(query, handle, CL_MEM_FLAGS);
  auto memory = std::make_shared<Memory>();
  memory->handle = handle;
  memory->type = Info<cl_mem_object_type>(query, handle, CL_MEM_TYPE);
  memory->bytes = Info<std::size_t>(query, handle, CL_MEM_SIZE);
  memory->is_foreign = is_foreign;
  const auto parent = Info<cl_mem>(query, handle, CL_MEM_ASSOCIATED_MEMOBJECT);
  if (const std::shared_ptr<Memory> known = MemoryOf(parent)) {
    PlaceWithin(known, *memory);
  } else if (parent != nullptr) {
    memory->is_foreign = true;
  } else if ((flags & CL_MEM_USE_HOST_PTR) != 0) {
    memory->host = Info<std::byte*>(query, handle, CL_MEM_HOST_PTR);
    if (memory->type != CL_MEM_OBJECT_BUFFER)
      memory->bytes = std::max(memory->bytes, ImageBytesOnHost(handle));
  }
  const bool is_filled = is_foreign || (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  memory->is_fresh = !is_filled && parent == nullptr && memory->bytes >= kLeastFreshBytes;
  const Locked<Objects> objects;
  objects->fresh_memories += memory->is_fresh ? 1 : 0;
  objects->memories[handle] = std::move(memory);
}

template <auto kEntry, bool kIsForeign, typename... Arguments>
cl_mem CreateMemory(Arguments... arguments) {
  cl_mem handle = (driver.*kEntry)(arguments...);
  if (handle != nullptr) RegisterMemory(handle, kIsForeign);
  return handle;
}

template <bool kIsForeign, auto... kEntries>
void HookCreation(Dispatch& table) {
  ((table.*kEntries = CreateMemory<kEntries, kIsForeign>), ...);
}

template <auto kEntry, typename... Arguments>
cl_sampler CreateSampler(Arguments... arguments) {
  cl_sampler handle = (driver.*kEntry)(arguments...);
  if (handle != nullptr) Locked<Objects>()->samplers.insert(handle);
  return handle;
}

void* AllocateSvm(cl_context context, cl_svm_mem_flags flags, std::size_t bytes, cl_uint alignment) {
  void* pointer = driver.clSVMAlloc(context, flags, bytes, alignment);
  if (pointer == nullptr) return pointer;
  const auto memory = std::make_shared<Memory>();
  memory->bytes = bytes;
  memory->host = static_cast<std::byte*>(pointer);
  Locked<Objects>()->svm_allocations[memory->host] = memory;
  return pointer;
}

void ForgetSvm(void* pointer) {
  const auto entry = Locked<Objects>()->svm_allocations.extract(static_cast<std::byte*>(pointer));
  if (!entry.empty()) entry.mapped()->is_released = true;
}

void FreeSvm(cl_context context, void* pointer) {
  ForgetSvm(pointer);
  driver.clSVMFree(context, pointer);
}

template <typename... Arguments>
cl_int EnqueueFreeSvm(cl_command_queue queue, cl_uint count, void** pointers, Arguments... arguments) {
  for (void* pointer : ListOf(pointers, count)) ForgetSvm(pointer);
  return driver.clEnqueueSVMFree(queue, count, pointers, arguments...);
}

}  // namespace

std::shared_ptr<Memory> MemoryOf(cl_mem handle) {
  const Locked<Objects> objects;
  const std::shared_ptr<Memory>* memory = Find(objects->memories, handle);
  return memory == nullptr ? nullptr : *memory;
}

bool Touch(Memory& memory) {
  if (memory.root != nullptr) return Touch(*memory.root);
  if (!memory.is_fresh || !memory.is_fresh.exchange(false)) return false;
  --PerProcess<Objects>::Get().fresh_memories;
  return true;
}

void HookMemory(Dispatch& table) {
  using D = Dispatch;
  HookCreation<false, &D::clCreateBuffer, &D::clCreateBufferWithProperties, &D::clCreateSubBuffer,
               &D::clCreateImage, &D::clCreateImage2D, &D::clCreateImage3D, &D::clCreateImageWithProperties,
               &D::clCreatePipe>(table);
  HookCreation<true, &D::clCreateFromGLBuffer, &D::clCreateFromGLTexture, &D::clCreateFromGLTexture2D,
               &D::clCreateFromGLTexture3D, &D::clCreateFromGLRenderbuffer>(table);
  table.clRetainMemObject = CountRetain<&Objects::memories, &D::clRetainMemObject>;
  table.clReleaseMemObject = CountRelease<&Objects::memories, &D::clReleaseMemObject>;
  table.clCreateSampler = CreateSampler<&D::clCreateSampler>;
  table.clCreateSamplerWithProperties = CreateSampler<&D::clCreateSamplerWithProperties>;
  table.clSVMAlloc = AllocateSvm;
  table.clSVMFree = FreeSvm;
  table.clEnqueueSVMFree = EnqueueFreeSvm;
}

}  // namespace clgauge::layer
