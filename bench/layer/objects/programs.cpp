// Programs: what each was made from.
#include <cstring>
#include <filesystem>
#include <string_view>

#include "layer/hash.h"
#include "layer/objects/callbacks.h"
#include "layer/objects/includes.h"
#include "layer/objects/linking.h"
#include "layer/objects/objects.h"
#include "layer/settings.h"

namespace clgauge::layer {
namespace {

using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);
using Origin = Recipe::Origin;

cl_program RegisterProgram(cl_program handle, ProgramObject object) {
  if (handle == nullptr) return handle;
  auto made = std::make_shared<ProgramObject>(std::move(object));
  Locked<Objects>()->programs[handle].swap(made);
  return handle;
}

cl_program RegisterRecipe(cl_program handle, Recipe recipe) {
  const std::uint64_t made_from = recipe.source_hash;
  const std::uint64_t build = recipe.hash;
  return RegisterProgram(handle, {std::make_shared<Recipe>(std::move(recipe)), made_from, build});
}

Recipe RecipeOf(cl_program handle) {
  const std::shared_ptr<ProgramObject> program = ProgramOf(handle);
  const Locked<Objects> objects;
  return *program->recipe;
}

std::string_view TextOf(const void* bytes, std::size_t length) {
  return {static_cast<const char*>(bytes), length};
}

cl_program CreateWithSource(cl_context context, cl_uint count, const char** texts, const std::size_t* lengths,
                            cl_int* status) {
  cl_program program = driver.clCreateProgramWithSource(context, count, texts, lengths, status);
  std::string source;
  for (cl_uint i = 0; program != nullptr && i < count; ++i) {
    const bool has_length = lengths != nullptr && lengths[i] != 0;
    source.append(texts[i], has_length ? strnlen(texts[i], lengths[i]) : std::strlen(texts[i]));
  }
  return RegisterRecipe(program,
                        {.origin = Origin::kSource, .source_hash = HashOf(source), .source = source});
}

cl_program CreateWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                            const std::size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                            cl_int* status) {
  cl_program program =
      driver.clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, status);
  if (program == nullptr) return program;
  ProgramObject object{.recipe = nullptr, .is_from_binary = true};
  for (cl_uint i = 0; i < count; ++i) {
    const std::uint64_t hash = HashOf(TextOf(binaries[i], lengths[i]));
    object.made_from = i == 0 ? hash : Mix(hash, object.made_from);
    const Locked<Objects> objects;
    const std::shared_ptr<const Recipe>* known = Find(objects->fetched_binaries, hash);
    object.recipe = known != nullptr && (i == 0 || *known == object.recipe) ? *known : nullptr;
  }
  if (object.recipe == nullptr) {
    object.recipe = std::make_shared<Recipe>(
        Recipe{.origin = Origin::kBinary, .source_hash = object.made_from, .hash = object.made_from});
  }
  return RegisterProgram(program, std::move(object));
}

cl_program CreateWithIl(cl_context context, const void* il, std::size_t length, cl_int* status) {
  cl_program program = driver.clCreateProgramWithIL(context, il, length, status);
  return RegisterRecipe(program, {.source_hash = program == nullptr ? 0 : HashOf(TextOf(il, length))});
}

cl_int GetProgramInfo(cl_program handle, cl_program_info name, std::size_t room, void* value,
                      std::size_t* size) {
  const cl_int status = driver.clGetProgramInfo(handle, name, room, value, size);
  for (const std::uint64_t hash : FetchedBinaries(handle, name, status == CL_SUCCESS ? value : nullptr)) {
    const std::shared_ptr<ProgramObject> program = ProgramOf(handle);
    Locked<Objects>()->fetched_binaries[hash] = program->recipe;
  }
  return status;
}

Recipe WithOptions(const Recipe& made, const char* options, std::map<std::string, std::string> headers) {
  std::error_code removed;
  Recipe recipe{.origin = made.origin,
                .source_hash = made.source_hash,
                .source = made.source,
                .options = options == nullptr ? "" : options,
                .directory = std::filesystem::current_path(removed),
                .headers = std::move(headers)};
  ReadIncludes(recipe);
  recipe.hash = HashOf(recipe.options, recipe.source_hash);
  for (const auto* files : {&recipe.included, &recipe.headers}) {
    for (const auto& [name, text] : *files) recipe.hash = HashOf(text, recipe.hash);
  }
  if (!Asked().needs_sources()) recipe.included.clear();  // a program may build thousands of sources
  return recipe;
}

// The recipe is there before the driver builds, since the program may make kernels in its callback.
template <typename Build>
cl_int BuildWith(cl_program handle, cl_uint device_count, const char* options,
                 std::map<std::string, std::string> headers, Build build) {
  const std::shared_ptr<ProgramObject> program = ProgramOf(handle);
  const Recipe old = RecipeOf(handle);
  Recipe recipe = program->is_from_binary ? old : WithOptions(old, options, std::move(headers));
  const bool leaves_devices_out =
      device_count > 0 &&
      device_count < Info<cl_uint>(driver.clGetProgramInfo, handle, CL_PROGRAM_NUM_DEVICES);
  if (leaves_devices_out && old.hash != 0 && old.hash != recipe.hash) {
    recipe.origin = std::min(recipe.origin, Origin::kMixed);
    recipe.hash = Mix(old.hash, recipe.hash);
  }
  const auto set = [&](const Recipe& chosen) {
    const Locked<Objects> objects;
    program->recipe = std::make_shared<Recipe>(chosen);
    program->build =
        program->is_from_binary ? HashOf(options == nullptr ? "" : options, program->made_from) : chosen.hash;
  };
  set(recipe);
  const cl_int status = build();
  if (status != CL_SUCCESS) set(old);  // a program that has kernels keeps its old build
  return status;
}

cl_int BuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                    BuildCallback notify, void* data) {
  MarkCallback(notify, data);
  return BuildWith(program, count, options, {},
                   [&] { return driver.clBuildProgram(program, count, devices, options, notify, data); });
}

cl_int CompileProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      cl_uint header_count, const cl_program* headers, const char** names,
                      BuildCallback notify, void* data) {
  MarkCallback(notify, data);
  std::map<std::string, std::string> texts;
  for (cl_uint i = 0; headers != nullptr && names != nullptr && i < header_count; ++i) {
    if (names[i] != nullptr) texts.emplace(names[i], RecipeOf(headers[i]).source);
  }
  return BuildWith(program, count, options, std::move(texts), [&] {
    return driver.clCompileProgram(program, count, devices, options, header_count, headers, names, notify,
                                   data);
  });
}

cl_program LinkProgram(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                       cl_uint part_count, const cl_program* parts, BuildCallback notify, void* data,
                       cl_int* status) {
  MarkCallback(notify, data);
  std::vector<Recipe> recipes;
  for (cl_program part : ListOf(parts, part_count)) recipes.push_back(RecipeOf(part));
  cl_program program =
      driver.clLinkProgram(context, count, devices, options, part_count, parts, notify, data, status);
  return recipes.empty() ? program
                         : RegisterRecipe(program, Linked(recipes, options == nullptr ? "" : options));
}

}  // namespace

std::shared_ptr<ProgramObject> ProgramOf(cl_program handle) {
  const Locked<Objects> objects;
  const std::shared_ptr<ProgramObject>* program = Find(objects->programs, handle);
  return program == nullptr ? std::make_shared<ProgramObject>() : *program;
}

std::vector<std::uint64_t> FetchedBinaries(cl_program program, cl_program_info name, const void* value) {
  std::vector<std::uint64_t> hashes;
  if (name != CL_PROGRAM_BINARIES || value == nullptr) return hashes;
  const auto lengths = InfoList<std::size_t>(driver.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    const void* binary = static_cast<const void* const*>(value)[i];
    if (binary != nullptr && lengths[i] > 0) hashes.push_back(HashOf(TextOf(binary, lengths[i])));
  }
  return hashes;
}

void HookPrograms(Dispatch& table) {
  table.clCreateProgramWithSource = CreateWithSource;
  table.clCreateProgramWithBinary = CreateWithBinary;
  table.clCreateProgramWithIL = CreateWithIl;
  table.clGetProgramInfo = GetProgramInfo;
  table.clBuildProgram = BuildProgram;
  table.clCompileProgram = CompileProgram;
  table.clLinkProgram = LinkProgram;
  table.clRetainProgram = CountRetain<&Objects::programs, &Dispatch::clRetainProgram>;
  table.clReleaseProgram = CountRelease<&Objects::programs, &Dispatch::clReleaseProgram>;
}

}  // namespace clgauge::layer
