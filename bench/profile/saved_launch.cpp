#include "profile/saved_launch.h"

#include <algorithm>
#include <cstring>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "description/inspector.h"
#include "description/program_reader.h"
#include "support/channel.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/text.h"

namespace clgauge::profile {
namespace {

namespace fs = std::filesystem;

using layer::ArgumentRecord;
using layer::LaunchRecord;
using layer::LaunchStatistics;
using layer::MemoryRecord;

// A path that leads out of `root` is left out.
void WriteBelow(const fs::path& root, const fs::path& name, std::string_view text) {
  const fs::path file = (root / name.relative_path()).lexically_normal();
  if (*file.lexically_relative(root.lexically_normal()).begin() == "..") return;
  fs::create_directories(file.parent_path());
  ReplaceFile(file, text);
}

// Empty if they are not known.
std::vector<Parameter> ParametersOf(const Program& program, const std::string& name,
                                    const LaunchRecord& record, DeviceContext* context) {
  if (context == nullptr) return {};
  const Inspector inspector(*context, program);
  const auto kernel = std::ranges::find(inspector.kernels(), name, &Signature::name);
  if (kernel == inspector.kernels().end() || kernel->parameters.size() != record.arguments.size()) return {};
  return kernel->parameters;
}

std::string MemoryName(std::size_t memory) { return fmt::format("memory{}", memory); }

std::vector<CapturedBuffer> MemoriesOf(const SavedLaunch& saved) {
  const std::vector<MemoryRecord>& memories = saved.record.memories;
  // A launch that changed nothing, as when it repeats an earlier one, must still change nothing.
  const bool changed_nothing = std::ranges::none_of(memories, &MemoryRecord::has_changed);
  std::vector<CapturedBuffer> buffers;
  for (const MemoryRecord& memory : memories) {
    const std::size_t i = buffers.size();
    CapturedBuffer& buffer = buffers.emplace_back(
        CapturedBuffer{MemoryName(i), memory.bytes, saved.folder / layer::FileBefore(i)});
    if (memory.has_changed) buffer.result = saved.folder / layer::FileAfter(i);
    if (changed_nothing) buffer.result = buffer.contents;
    if (memory.width > 0)
      buffer.image = {memory.width,        memory.height, memory.channel_order,
                      memory.channel_type, memory.depth,  memory.layers};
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
Argument ValueOf(const ArgumentRecord& argument, const Parameter* parameter) {
  const bool has_value = argument.kind == ArgumentRecord::Kind::kValue;
  const std::string_view value = argument.value;
  if (parameter != nullptr && parameter->takes_buffer()) {
    if (value.find_first_not_of('\0') == std::string_view::npos) return NullBuffer();
    throw Error("its argument {} is memory that an extension has made", parameter->name);
  }
  if (!has_value) return LocalMemory{argument.bytes};
  const auto bytes = std::as_bytes(std::span(value));
  return Scalar{{bytes.begin(), bytes.end()}};
}

// The records lay in the program's memory, where a stray write may have hit them.
template <typename Record>
std::optional<Record> ReadRecord(const fs::path& file) try {
  return Decode<Record>(ReadFile(file));
} catch (const std::exception&) {
  return std::nullopt;
}

std::optional<SavedKernel> ReadKernel(const fs::path& folder) try {
  SavedKernel kernel{Decode<layer::KernelRecord>(ReadFile(folder / layer::kKernelFile))};
  const std::string statistics = ReadFile(folder / layer::kStatisticsFile);
  if (statistics.size() != sizeof kernel.statistics) return std::nullopt;
  std::memcpy(static_cast<void*>(&kernel.statistics), statistics.data(), statistics.size());
  for (std::size_t i = 0; i < LaunchStatistics::kMostSaved; ++i) {
    const fs::path own = folder / std::to_string(i);
    if (auto launch = ReadRecord<LaunchRecord>(own / layer::kLaunchFile))
      kernel.launches.push_back({own, std::move(*launch), kernel.statistics.saved_durations[i]});
  }
  return kernel;
} catch (const std::exception&) {
  return std::nullopt;
}

void Merge(const SavedKernel& from, SavedKernel& into) {
  const LaunchStatistics& more = from.statistics;
  LaunchStatistics& sum = into.statistics;
  const auto merge = [](const LaunchStatistics::Setting& one, LaunchStatistics::Setting& both) {
    if (one.has_varied != 0 || one.first != both.first) both.has_varied = true;
  };
  sum.launches += more.launches;
  merge(more.global, sum.global);
  merge(more.local, sum.local);
  merge(more.offset, sum.offset);
  for (std::size_t i = 0; i < sum.arguments.size(); ++i) merge(more.arguments[i], sum.arguments[i]);
  for (std::size_t i = 0; i < sum.time_by_duration.size(); ++i)
    sum.time_by_duration[i] += more.time_by_duration[i];
  into.launches.insert(into.launches.end(), from.launches.begin(), from.launches.end());
}

}  // namespace

double SavedKernel::Nanoseconds() const {
  double sum = 0;
  for (const layer::Nanoseconds time : statistics.time_by_duration) sum += static_cast<double>(time);
  return sum;
}

std::vector<SavedKernel> ReadSavedKernels(const fs::path& snapshots) {
  std::vector<SavedKernel> each;
  std::error_code removed_by_program;
  for (const fs::path& folder : fs::directory_iterator(snapshots, removed_by_program)) {
    if (std::optional<SavedKernel> kernel = ReadKernel(folder)) each.push_back(std::move(*kernel));
  }
  std::ranges::sort(each, {}, [](const SavedKernel& kernel) { return kernel.statistics.first_launch; });
  std::vector<SavedKernel> merged;
  for (SavedKernel& kernel : each) {
    const auto same = std::ranges::find_if(merged, [&](const SavedKernel& other) {
      return other.record.recipe.hash == kernel.record.recipe.hash &&
             other.record.name == kernel.record.name && other.record.device == kernel.record.device;
    });
    same == merged.end() ? merged.push_back(std::move(kernel)) : Merge(kernel, *same);
  }
  return merged;
}

Program ProgramOf(const layer::KernelRecord& kernel, const fs::path& scratch, DeviceContext* context) {
  const layer::Recipe& recipe = kernel.recipe;
  // The saved files are laid out below a root of their own. Where the layer could not tell which files a
  // build reads, those on the disk must do.
  const fs::path root = recipe.may_include_more ? "/" : scratch / "root";
  const auto below_root = [&](const fs::path& path) {
    return path.is_absolute() ? root / path.relative_path() : path;
  };
  const contract::BuildOptions split = contract::SplitOptions(recipe.options);
  std::string options = recipe.headers.empty() ? "" : "-I " + ShellQuote((scratch / "headers").string());
  for (const auto& [name, text] : recipe.headers) WriteBelow(scratch / "headers", name, text);
  for (const std::string& folder : split.include_folders)
    options += " -I " + ShellQuote(below_root(folder).string());
  if (!recipe.may_include_more) {
    fs::create_directories(below_root(recipe.directory));
    for (const fs::path folder : split.include_folders)
      WriteBelow(root, recipe.directory / folder / ".keep", "");
    for (const auto& [path, text] : recipe.included) WriteBelow(root, path, text);
  }
  WriteBelow(scratch, "source", recipe.source);
  Program program =
      ReadProgram(below_root(recipe.directory), {scratch / "source"}, options + ' ' + split.others, context);

  // The source was a string, so it gets the kernel's name.
  std::string name = kernel.name + ".cl";
  while (program.texts.contains(name)) name.insert(0, "main_");
  program.texts[name] = recipe.source;
  program.texts.erase(program.files.at(0));
  program.files = {name};
  program.paths.clear();
  return program;
}

CapturedLaunch Resolve(const SavedLaunch& saved, const std::string& kernel, Program program,
                       DeviceContext* context) {
  const LaunchRecord& record = saved.record;
  CapturedLaunch captured{
      .program = std::move(program),
      .launch = {.kernel = kernel, .global = record.global, .local = record.local, .offset = record.offset},
      .buffers = MemoriesOf(saved)};
  const std::vector<Parameter> parameters = ParametersOf(captured.program, kernel, record, context);
  std::vector<Argument>& arguments = captured.launch.arguments;
  for (const ArgumentRecord& argument : record.arguments) {
    if (argument.kind == ArgumentRecord::Kind::kMemory) {
      arguments.emplace_back(BufferFor(argument, captured.buffers));
    } else if (argument.kind == ArgumentRecord::Kind::kSampler) {
      arguments.emplace_back(ImageSampler{argument.is_normalized, argument.addressing, argument.filter});
    } else {
      arguments.push_back(ValueOf(argument, parameters.empty() ? nullptr : &parameters[arguments.size()]));
    }
  }
  return captured;
}

}  // namespace clgauge::profile
