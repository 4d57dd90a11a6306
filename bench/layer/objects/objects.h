#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "layer/driver.h"
#include "layer/format/recipe.h"
#include "layer/per_process.h"

// The program's programs, kernels, arguments and memory: the record that all stages share. It retains none
// of them. It counts the program's references and forgets an object at the last, since addresses are reused.
namespace clgauge::layer {

// A buffer, an image, a pipe, or an allocation of shared virtual memory.
struct Memory {
  cl_mem handle = nullptr;  // null for shared virtual memory
  cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
  std::shared_ptr<Memory> root;  // the allocation that it is a part of, if any
  std::size_t offset = 0;        // in that
  std::size_t bytes = 0;
  std::byte* host = nullptr;  // where it lies, if the program has chosen that
  bool is_foreign = false;    // OpenGL's, so that it may overlap anything

  std::size_t references = 1;
  std::atomic<bool> is_released = false;
  std::atomic<bool> is_fresh = false;        // large, and no command has used it yet
  std::atomic<bool> is_reallocated = false;  // it took the place of a released one of about its size
};

// What the program has set as one argument.
struct Argument {
  enum class Kind { kUnknown, kValue, kSizeAlone, kMemory, kSampler, kSvmPointer };

  Kind kind = Kind::kUnknown;
  std::size_t bytes = 0;
  std::string value;               // as it was passed; for memory and samplers, the handle or the pointer
  std::shared_ptr<Memory> memory;  // null for a pointer that clSVMAlloc has not given
  std::uint64_t version = 0;       // its kernel object's, when it last changed

  void* handle() const;  // null if the value has another size
};

// Substitution's own: see substitute/twin.h.
class Twins;
class TwinPrograms;

struct ProgramObject {
  std::shared_ptr<const Recipe> recipe = std::make_shared<Recipe>();
  std::uint64_t made_from = 0;  // a hash of the source or the binary that it was given
  std::uint64_t build = 0;      // and of that with its options and headers
  bool is_from_binary = false;
  std::size_t references = 1;
  std::shared_ptr<TwinPrograms> twins;
};

// All kernel objects of one name from programs of one recipe.
struct Kernel {
  std::string name;
  std::shared_ptr<const Recipe> recipe;
};

// OpenCL forbids setting its arguments while another thread uses it, so a launch reads them without the lock.
struct KernelObject {
  const Kernel* kernel = nullptr;
  std::shared_ptr<ProgramObject> program;
  bool is_first = false;  // of its kernel
  std::vector<Argument> arguments;
  std::uint64_t version = 0;
  bool has_exec_info = false;  // it may reach memory that is no argument
  std::size_t references = 1;
  std::shared_ptr<Twins> twins;
};

struct Objects {
  std::mutex mutex;

  std::unordered_map<cl_program, std::shared_ptr<ProgramObject>> programs;
  std::unordered_map<std::uint64_t, std::shared_ptr<const Recipe>> fetched_binaries;  // by their hashes
  std::map<std::pair<std::uint64_t, std::string>, Kernel> kernels;
  std::unordered_map<cl_kernel, std::shared_ptr<KernelObject>> kernel_objects;

  std::unordered_map<void*, std::shared_ptr<Memory>> memories;
  std::map<std::byte*, std::shared_ptr<Memory>, std::greater<>> svm_allocations;
  std::set<void*> samplers;

  // Read without the lock, to spare a launch work.
  std::atomic<std::size_t> fresh_memories = 0;
  std::atomic<std::uint64_t> kernel_objects_made = 0;

  // The program has got a function of an extension, whose calls pass the layer by.
  std::atomic<bool> has_unseen_arguments = false;
  std::atomic<bool> has_unseen_commands = false;
};

// An empty record for a program that the layer has not seen made.
std::shared_ptr<ProgramObject> ProgramOf(cl_program handle);

// Null if it is no kernel. One that the layer has not seen made has no known arguments.
std::shared_ptr<KernelObject> KernelObjectOf(cl_kernel handle);

// Null if the layer has not seen it made.
std::shared_ptr<Memory> MemoryOf(cl_mem handle);

// Notes that a command uses it. Returns whether it was fresh.
bool Touch(Memory& memory);

// The hashes of the binaries that a successful clGetProgramInfo has just given, if it gave any.
std::vector<std::uint64_t> FetchedBinaries(cl_program program, cl_program_info name, const void* value);

// For a function of an extension that sets an argument.
void ForgetArgument(cl_kernel handle, cl_uint index);

DeviceNames NamesOf(cl_device_id device);

// The parts of HookObjects().
void HookPrograms(Dispatch& table);
void HookKernels(Dispatch& table);
void HookMemory(Dispatch& table);
void HookCallbacks(Dispatch& table);

// The hooks of clRetain... and clRelease..., for the objects in that member of Objects.
template <auto kObjects, auto kEntry, typename Handle>
cl_int CountRetain(Handle handle) {
  if (const Locked<Objects> objects; const auto* object = Find((*objects).*kObjects, handle))
    ++(*object)->references;
  return (driver.*kEntry)(handle);
}

template <auto kObjects, auto kEntry, typename Handle>
cl_int CountRelease(Handle handle) {
  // It is let go outside the lock, since it may own twins.
  const auto last = [&] {
    const Locked<Objects> objects;
    auto& all = (*objects).*kObjects;
    const auto* object = Find(all, handle);
    return object != nullptr && --(*object)->references == 0 ? all.extract(handle).mapped() : nullptr;
  }();
  if constexpr (requires { last->is_released; }) {
    if (last != nullptr) last->is_released = true;
    if (last != nullptr) Touch(*last);
  }
  return (driver.*kEntry)(handle);
}

}  // namespace clgauge::layer
