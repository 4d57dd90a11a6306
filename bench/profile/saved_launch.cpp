#include "profile/saved_launch.h"

#include <algorithm>
#include <fstream>
#include <optional>
#include <span>
#include <string>

#include <fmt/format.h>

#include "description/inspector.h"
#include "description/program_reader.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/text.h"

namespace clgauge::profile {
namespace {

namespace fs = std::filesystem;

// The source was a string, so it gets the kernel's name.
Program ProgramOf(const SavedLaunch& saved, DeviceContext* context) {
  const std::vector<std::string> texts = Split(ReadFile(saved.folder / kRecipeFile), '\0');
  std::string options = texts.at(1);
  const fs::path headers = saved.folder / "headers";
  for (std::size_t i = 3; i + 1 < texts.size(); i += 2) {
    const fs::path header = (headers / texts[i]).lexically_normal();
    if (*header.lexically_relative(headers.lexically_normal()).begin() == "..") continue;
    fs::create_directories(header.parent_path());
    ReplaceFile(header, texts[i + 1]);
  }
  if (fs::exists(headers)) options = fmt::format("-I {} {}", ShellQuote(headers.string()), options);
  const fs::path source = saved.folder / "source";
  ReplaceFile(source, texts[0]);
  Program program = ReadProgram(texts.at(2), {source}, options, context);

  std::string name = std::string(saved.record.kernel.view()) + ".cl";
  while (program.texts.contains(name)) name.insert(0, "main_");
  program.texts[name] = texts[0];
  program.texts.erase(program.files.at(0));
  program.files = {name};
  program.paths.clear();
  return program;
}

// Empty if they are not known.
std::vector<Parameter> ParametersOf(const Program& program, const LaunchRecord& record,
                                    DeviceContext* context) {
  if (context == nullptr) return {};
  const Inspector inspector(*context, program);
  const auto kernel = std::ranges::find(inspector.kernels(), record.kernel.view(), &Signature::name);
  if (kernel == inspector.kernels().end() || kernel->parameters.size() != record.argument_count) return {};
  return kernel->parameters;
}

std::string MemoryName(std::size_t memory) { return fmt::format("memory{}", memory); }

std::vector<CapturedBuffer> MemoriesOf(const SavedLaunch& saved) {
  const auto memories = std::span(saved.record.memories).first(saved.record.memory_count);
  // A launch that changed nothing, as when it repeats an earlier one, must still change nothing.
  const bool changed_nothing = std::ranges::none_of(memories, &MemoryRecord::has_changed);
  std::vector<CapturedBuffer> buffers;
  for (const MemoryRecord& memory : memories) {
    const std::size_t i = buffers.size();
    CapturedBuffer& buffer =
        buffers.emplace_back(CapturedBuffer{MemoryName(i), memory.bytes, saved.folder / FileBefore(i)});
    if (memory.has_changed) buffer.result = saved.folder / FileAfter(i);
    if (changed_nothing) buffer.result = buffer.contents;
    if (memory.width > 0)
      buffer.image = {memory.width, memory.height, memory.channel_order, memory.channel_type};
  }
  return buffers;
}

// Adds a view if the argument covers only a part of its memory.
std::string BufferFor(const ArgumentRecord& argument, std::vector<CapturedBuffer>& buffers) {
  std::string whole = MemoryName(argument.memory);
  if (argument.bytes == buffers.at(argument.memory).bytes) return whole;
  std::string part = fmt::format("part{}", buffers.size());
  buffers.push_back({.name = part, .bytes = argument.bytes, .view = BufferView{whole, argument.offset}});
  return part;
}

// The calls alone do not tell a null buffer from a zero, or from local memory of a pointer's size.
Argument ValueOf(const ArgumentRecord& argument, std::string_view values, const Parameter* parameter) {
  const bool has_value = argument.kind == ArgumentRecord::Kind::kValue;
  const std::string_view value = has_value ? values.substr(argument.offset, argument.bytes) : "";
  if (parameter != nullptr && parameter->takes_buffer()) {
    if (value.find_first_not_of('\0') == std::string_view::npos) return NullBuffer();
    throw Error("its argument {} is memory that an extension has made", parameter->name);
  }
  if (!has_value) return LocalMemory{argument.bytes};
  const auto bytes = std::as_bytes(std::span(value));
  return Scalar{{bytes.begin(), bytes.end()}};
}

// The record lay in the program's memory, where a stray write may have hit it.
bool HasSoundCounts(const LaunchRecord& record) {
  return record.obstacle <= Obstacle::kNotWritten && record.sizes.dimensions <= record.sizes.global.size() &&
         record.argument_count <= record.arguments.size() && record.memory_count <= record.memories.size();
}

}  // namespace

std::vector<SavedLaunch> ReadSavedLaunches(const fs::path& snapshots) {
  std::vector<SavedLaunch> launches;
  std::error_code removed_by_program;
  for (const fs::path& folder : fs::directory_iterator(snapshots, removed_by_program)) {
    SavedLaunch saved{folder};
    std::ifstream file(folder / kLaunchFile, std::ios::binary);
    file.read(reinterpret_cast<char*>(&saved.record), sizeof saved.record);
    if (file && HasSoundCounts(saved.record)) launches.push_back(saved);
  }
  return launches;
}

CapturedLaunch Resolve(const SavedLaunch& saved, DeviceContext* context) {
  const LaunchRecord& record = saved.record;
  const auto extent = [&](const auto& sizes) {
    return Extent(sizes.begin(), sizes.begin() + record.sizes.dimensions);
  };
  CapturedLaunch captured{
      .program = ProgramOf(saved, context),
      .launch = {.kernel = std::string(record.kernel.view()),
                 .global = extent(record.sizes.global),
                 .local = record.sizes.local[0] == 0 ? Extent() : extent(record.sizes.local),
                 .offset = extent(record.sizes.offset)},
      .buffers = MemoriesOf(saved)};
  const std::vector<Parameter> parameters = ParametersOf(captured.program, record, context);
  const std::string values = ReadFile(saved.folder / kValuesFile);
  std::vector<Argument>& arguments = captured.launch.arguments;
  for (const ArgumentRecord& argument : std::span(record.arguments).first(record.argument_count)) {
    if (argument.kind == ArgumentRecord::Kind::kMemory) {
      arguments.emplace_back(BufferFor(argument, captured.buffers));
    } else if (argument.kind == ArgumentRecord::Kind::kSampler) {
      arguments.emplace_back(ImageSampler{argument.is_normalized != 0, argument.addressing, argument.filter});
    } else {
      arguments.push_back(
          ValueOf(argument, values, parameters.empty() ? nullptr : &parameters[arguments.size()]));
    }
  }
  return captured;
}

}  // namespace clgauge::profile
