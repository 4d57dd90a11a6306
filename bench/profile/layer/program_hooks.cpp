// Programs and kernels: what each was made from, and whether it has been made before.
#include <array>
#include <climits>
#include <cstring>
#include <span>
#include <string_view>

#include <unistd.h>
#include <xxhash.h>

#include "profile/layer/call.h"
#include "profile/layer/capture_hooks.h"

namespace clgauge::profile::layer {
namespace {

using Notify = void(CL_CALLBACK*)(cl_program, void*);

std::uint64_t Hash(std::string_view text, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

std::uint64_t Mix(std::uint64_t value, std::uint64_t seed) {
  return XXH3_64bits_withSeed(&value, sizeof value, seed);
}

// A list that the driver has not checked yet.
template <typename T>
std::span<const T> ListOf(const T* first, cl_uint count) {
  return {first, first == nullptr ? 0 : count};
}

std::shared_ptr<const Recipe> RecipeOf(cl_program program) {
  const Locked state;
  const auto found = state->programs.find(program);
  return found == state->programs.end() ? std::make_shared<Recipe>() : found->second;
}

cl_program Register(cl_program program, Recipe recipe) {
  if (program != nullptr) Locked()->programs[program] = std::make_shared<Recipe>(std::move(recipe));
  return program;
}

cl_program CreateWithSource(cl_context context, cl_uint count, const char** texts, const std::size_t* lengths,
                            cl_int* status) {
  const Call call(Operation::kCreateProgram);
  cl_program program = driver.clCreateProgramWithSource(context, count, texts, lengths, status);
  std::string source;
  for (cl_uint i = 0; program != nullptr && i < count; ++i) {
    const bool has_length = lengths != nullptr && lengths[i] != 0;
    source.append(texts[i], has_length ? strnlen(texts[i], lengths[i]) : std::strlen(texts[i]));
  }
  const std::uint64_t hash = Hash(source);
  return Register(program, {.source_hash = hash, .source = Asked().capture_folder.empty() ? "" : source});
}

cl_program CreateWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                            const std::size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                            cl_int* status) {
  const Call call(Operation::kCreateProgram);
  cl_program program =
      driver.clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, status);
  return Register(program, {.source_hash = program == nullptr ? 0 : XXH3_64bits(binaries[0], lengths[0])});
}

cl_program CreateWithIl(cl_context context, const void* il, std::size_t length, cl_int* status) {
  const Call call(Operation::kCreateProgram);
  cl_program program = driver.clCreateProgramWithIL(context, il, length, status);
  return Register(program, {.source_hash = program == nullptr ? 0 : XXH3_64bits(il, length)});
}

template <typename... Arguments>
cl_program CreateWithBuiltInKernels(Arguments... arguments) {
  return Register(driver.clCreateProgramWithBuiltInKernels(arguments...), {});
}

Recipe WithOptions(Recipe recipe, const char* options) {
  std::array<char, PATH_MAX> directory{};
  recipe.options = options == nullptr ? "" : options;
  recipe.directory = getcwd(directory.data(), directory.size()) == nullptr ? "" : directory.data();
  recipe.hash = Hash(recipe.options, recipe.source_hash);
  return recipe;
}

// Notes a build that succeeded. Returns how it counts.
Operation NoteBuild(cl_program program, std::uint64_t key, std::span<const cl_device_id> devices) {
  std::vector<cl_device_id> targets(devices.begin(), devices.end());
  if (targets.empty()) targets = InfoList<cl_device_id>(driver.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  for (cl_device_id device : targets) key = Mix(DeviceNumber(device), key);
  return Locked()->builds.insert(key).second ? Operation::kBuild : Operation::kRebuild;
}

// The recipe is registered first, since the program may make kernels in its callback.
cl_int Build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             Notify notify, void* data) {
  const Recipe recipe = WithOptions(*RecipeOf(program), options);
  Register(program, recipe);
  Call call(Operation::kBuild);
  const cl_int status = driver.clBuildProgram(program, count, devices, options, notify, data);
  if (status == CL_SUCCESS) call.CountAs(NoteBuild(program, recipe.hash, ListOf(devices, count)));
  return status;
}

cl_int Compile(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
               cl_uint header_count, const cl_program* headers, const char** names, Notify notify,
               void* data) {
  Recipe recipe = WithOptions(*RecipeOf(program), options);
  for (cl_uint i = 0; headers != nullptr && names != nullptr && i < header_count; ++i) {
    const std::shared_ptr<const Recipe> header = RecipeOf(headers[i]);
    if (names[i] != nullptr) recipe.headers.emplace(names[i], header->source);
    recipe.hash = Mix(header->source_hash, recipe.hash);
  }
  Register(program, recipe);
  Call call(Operation::kBuild);
  const cl_int status =
      driver.clCompileProgram(program, count, devices, options, header_count, headers, names, notify, data);
  if (status == CL_SUCCESS) call.CountAs(NoteBuild(program, ~recipe.hash, ListOf(devices, count)));
  return status;
}

// As one source, with the options of the first part. It has none if a part has none.
Recipe Joined(std::span<const cl_program> parts) {
  Recipe joined = *RecipeOf(parts.front());
  for (cl_program part : parts.subspan(1)) {
    const std::shared_ptr<const Recipe> recipe = RecipeOf(part);
    joined.source_hash = Mix(recipe->source_hash, joined.source_hash);
    joined.hash = Mix(recipe->hash, joined.hash);
    joined.source =
        joined.source.empty() || recipe->source.empty() ? "" : joined.source + '\n' + recipe->source;
    joined.headers.insert(recipe->headers.begin(), recipe->headers.end());
  }
  return joined;
}

cl_program Link(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                cl_uint part_count, const cl_program* parts, Notify notify, void* data, cl_int* status) {
  Call call(Operation::kBuild);
  cl_program program =
      driver.clLinkProgram(context, count, devices, options, part_count, parts, notify, data, status);
  if (program == nullptr || part_count == 0) return program;
  Recipe recipe = Joined(ListOf(parts, part_count));
  call.CountAs(
      NoteBuild(program, Hash(options == nullptr ? "" : options, recipe.hash), ListOf(devices, count)));
  return Register(program, std::move(recipe));
}

// Returns the kernel too, and whether it is the first object of it.
std::pair<const Kernel*, bool> RegisterKernel(cl_kernel handle, cl_program program, const std::string& name) {
  const std::shared_ptr<const Recipe> recipe = RecipeOf(program);
  const Locked state;
  const auto [place, is_first] = state->kernels.try_emplace({recipe->hash, name}, Kernel{name, recipe});
  return {state->kernel_objects[handle] = &place->second, is_first};
}

cl_kernel CreateKernel(cl_program program, const char* name, cl_int* status) {
  Call call(Operation::kCreateKernel);
  cl_kernel kernel = driver.clCreateKernel(program, name, status);
  if (kernel != nullptr && !RegisterKernel(kernel, program, name).second)
    call.CountAs(Operation::kRecreateKernel);
  NoteNewObject(kernel);
  return kernel;
}

cl_int CreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  const Call call(Operation::kCreateKernel);
  cl_uint own_count = 0;
  if (count == nullptr) count = &own_count;
  const cl_int status = driver.clCreateKernelsInProgram(program, room, kernels, count);
  for (cl_kernel kernel : ListOf(kernels, status == CL_SUCCESS ? *count : 0)) {
    AdoptKernel(kernel);
    NoteNewObject(kernel);
  }
  return status;
}

cl_kernel CloneKernel(cl_kernel original, cl_int* status) {
  const Call call(Operation::kRecreateKernel);
  cl_kernel kernel = driver.clCloneKernel(original, status);
  if (kernel != nullptr) AdoptKernel(kernel);
  NoteNewObject(kernel, original);
  return kernel;
}

}  // namespace

const Kernel* AdoptKernel(cl_kernel handle) {
  const auto program = Info<cl_program>(driver.clGetKernelInfo, handle, CL_KERNEL_PROGRAM);
  if (program == nullptr) return nullptr;
  return RegisterKernel(handle, program, InfoText(driver.clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME))
      .first;
}

void HookPrograms(Dispatch& table) {
  table.clCreateProgramWithSource = CreateWithSource;
  table.clCreateProgramWithBinary = CreateWithBinary;
  table.clCreateProgramWithIL = CreateWithIl;
  table.clCreateProgramWithBuiltInKernels = CreateWithBuiltInKernels;
  table.clBuildProgram = Build;
  table.clCompileProgram = Compile;
  table.clLinkProgram = Link;
  // PoCL compiles for the device when it is asked for the binary.
  table.clGetProgramInfo = Timed<&Dispatch::clGetProgramInfo, Operation::kCreateProgram>;
  table.clReleaseProgram = Timed<&Dispatch::clReleaseProgram, Operation::kRelease>;
  table.clCreateKernel = CreateKernel;
  table.clCreateKernelsInProgram = CreateKernelsInProgram;
  table.clCloneKernel = CloneKernel;
  table.clReleaseKernel = Timed<&Dispatch::clReleaseKernel, Operation::kRelease>;
}

}  // namespace clgauge::profile::layer
