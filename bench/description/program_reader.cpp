#include "description/program_reader.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include <fmt/format.h>

#include "contract/identity.h"
#include "description/inspector.h"
#include "opencl/source.h"
#include "support/files.h"
#include "support/text.h"

namespace clgauge {
namespace {

namespace fs = std::filesystem;

// Reads a program under names that tell nothing of where its folders are.
class Reader {
 public:
  // An absolute folder becomes externalN/, or externalN/_/ and so on, so that "../file" stays below that.
  Reader(fs::path folder, std::size_t external_depth) : folder_(std::move(folder)), depth_(external_depth) {}

  Program Read(const std::vector<std::string>& files, std::string_view options, DeviceContext* context) {
    for (const fs::path file : files) {
      program_.files.push_back((NameOf(file.parent_path()) / file.filename()).lexically_normal());
    }
    TakeOptions(options);
    const opencl::FileLookup lookup = [this](const std::string& name) { return Lookup(name); };
    while (const std::optional<std::string> directives = opencl::NextComputedInclude(program_, lookup)) {
      program_.computed_includes.push_back(context == nullptr ? "" : ComputedInclude(*directives, *context));
    }
    return program_;
  }

  bool has_external_folders() const { return !externals_.empty(); }

 private:
  using Folders = std::map<fs::path, fs::path>;  // by the names that stand for them

  void TakeOptions(std::string_view options) {
    const contract::BuildOptions split = contract::SplitOptions(options);
    for (const std::string& folder : split.include_folders)
      program_.include_folders.push_back(NameOf(folder));
    program_.options = split.others;
  }

  fs::path NameOf(const fs::path& folder) {
    if (folder.is_relative()) return folder.lexically_normal();
    fs::path inside = folder.lexically_normal().lexically_relative(folder_.lexically_normal());
    if (!inside.empty() && *inside.begin() != "..") return inside;
    // A folder keeps its name, or `#pragma once` would take one of its headers for two.
    const auto known = std::ranges::find(externals_, folder / "", &Folders::value_type::second);
    fs::path name =
        known != externals_.end() ? known->first : fs::path(fmt::format("external{}", externals_.size() + 1));
    externals_[name] = folder / "";
    for (std::size_t level = 0; level < depth_; ++level) name /= "_";
    return name;
  }

  fs::path PathOf(const fs::path& name) const {
    auto part = name.begin();
    if (part == name.end() || !externals_.contains(*part)) return folder_ / name;
    fs::path path = externals_.at(*part++);
    std::size_t level = 0;
    for (; level < depth_ && part != name.end() && *part == "_"; ++level) ++part;
    for (; level < depth_; ++level) path /= "..";
    for (; part != name.end(); ++part) path /= *part;
    return path;
  }

  std::optional<std::string> Lookup(const std::string& name) {
    if (!program_.texts.contains(name)) {
      const fs::path path = PathOf(name);
      if (std::error_code absent; !fs::is_regular_file(path, absent)) return std::nullopt;
      program_.texts[name] = ReadFile(path, opencl::kMostSourceBytes);
      program_.paths[name] = path;
    }
    return program_.texts.at(name);
  }

  std::string ComputedInclude(const std::string& directives, DeviceContext& context) const {
    constexpr std::size_t kLongestName = 1024;
    const std::string probe = directives + fmt::format(R"(__kernel void clgauge_probe(__global uint* name) {{
  for (int i = 0; i < {} && clgauge_include[i] != 0; ++i) name[i] = clgauge_include[i];
}})",
                                                       kLongestName);
    std::string name;
    for (const std::uint32_t c : RunProbe(context, {probe, program_.options}, kLongestName)) {
      if (c != 0) name += static_cast<char>(c);
    }
    return name;
  }

  fs::path folder_;
  std::size_t depth_;
  Folders externals_;
  Program program_;
};

std::set<fs::path> FilesOf(const Program& program) {
  std::set<fs::path> files;
  for (const auto& [name, path] : program.paths) files.insert(path.lexically_normal());
  return files;
}

}  // namespace

Program ReadProgram(const fs::path& folder, const std::vector<std::string>& files, std::string_view options,
                    DeviceContext* context) {
  constexpr std::size_t kDeepest = 8;
  Reader reader(folder, kDeepest);
  Program complete = reader.Read(files, options, context);
  // The shortest names under which the same files are found.
  for (std::size_t depth = 0; depth < kDeepest && reader.has_external_folders(); ++depth) {
    Program program = Reader(folder, depth).Read(files, options, context);
    if (FilesOf(program) == FilesOf(complete)) return program;
  }
  return complete;
}

}  // namespace clgauge
