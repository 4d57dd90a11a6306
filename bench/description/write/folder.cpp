#include "description/write/folder.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <functional>
#include <vector>

#include <boost/algorithm/string/erase.hpp>
#include <fcntl.h>
#include <unistd.h>

#include "contract/identity.h"
#include "support/text.h"

namespace clgauge {
namespace {

namespace fs = std::filesystem;

// Deep enough that no "../header.h" leaves `root`.
fs::path BaseFor(const Program& program, fs::path root) {
  std::ptrdiff_t depth = 0;
  for (const auto& [name, text] : program.texts) {
    const fs::path path = name;
    depth = std::max(depth, std::count(path.begin(), path.end(), ".."));
  }
  for (; depth > 0; --depth) root /= "_";
  return root;
}

// Adds the file to `made` once it is this process's own.
void Create(const fs::path& file, bool is_private, std::vector<fs::path>& made,
            const std::function<void(std::ostream&)>& write) {
  std::error_code reported_by_open;
  fs::create_directories(file.parent_path(), reported_by_open);
  const int descriptor =
      open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, is_private ? 0600 : 0666);
  if (descriptor >= 0) {
    close(descriptor);
    std::ofstream stream(made.emplace_back(file), std::ios::binary);
    write(stream);
    if (stream.flush()) return;
  }
  throw UsageError("cannot write {}: {}", file.string(), std::strerror(errno));
}

}  // namespace

void AddProgram(const Program& program, const fs::path& root, TomlTree& table, DescriptionFolder& folder,
                const ProgramEntry* written) {
  const fs::path base = BaseFor(program, root);
  const auto placed = [&](const fs::path& name) { return (base / name.relative_path()).lexically_normal(); };
  bool has_subfolders = false;
  for (const auto& [name, text] : program.texts) {
    folder.texts[placed(name)] = text;
    has_subfolders |= fs::path(name).has_parent_path();
  }
  std::vector<TomlTree> sources;
  sources.reserve(program.files.size() + 1);
  for (const std::string& file : program.files) sources.push_back(TomlTree::Verbatim(placed(file)));
  if (!program.epilogue.empty()) {
    const fs::path file = placed(program.files.back() + ".more.cl");
    folder.texts[file] = program.epilogue;
    sources.push_back(TomlTree::Verbatim(file));
  }
  const auto has_moved = [](const Setting& source) { return fs::path(source.text).is_absolute(); };
  if (written == nullptr || !base.empty() || std::ranges::any_of(written->sources, has_moved))
    table.Set("source", TomlTree::OneOrList(sources));

  std::string options =
      written != nullptr
          ? contract::SplitOptions(written->options.text).others
          : TomlTree::Escaped(boost::erase_all_copy(" " + program.options, " -cl-kernel-arg-info"));
  const auto include = [&](const fs::path& name) {
    options += " -I " + TomlTree::Escaped(ShellQuote(name.string()));
  };
  if (has_subfolders && !base.empty()) include(base);
  for (const std::string& name : program.include_folders) include(placed(name));
  if (Trim(options).empty()) return table.Remove("options");
  table.Set("options", TomlTree::Text(Trim(options)));
}

void DescriptionFolder::WriteTo(const fs::path& folder) const {
  const auto require_new = [&](const auto& files) {
    for (const auto& [name, contents] : files) {
      if (std::error_code absent; !fs::exists(fs::symlink_status(folder / name, absent))) continue;
      throw UsageError("{} exists already; remove it, or name another folder", (folder / name).string());
    }
  };
  require_new(texts);
  require_new(copies);

  std::vector<fs::path> made;
  try {
    for (const auto& file : copies) {
      Create(folder / file.first, is_private, made, [&](std::ostream& stream) {
        stream << std::ifstream(file.second.from, std::ios::binary).rdbuf()
               << std::string(file.second.padding, '\0');
      });
    }
    for (const auto& file : texts) {
      Create(folder / file.first, is_private, made, [&](std::ostream& stream) { stream << file.second; });
    }
  } catch (const UsageError&) {
    std::error_code left_behind;
    for (const fs::path& file : made) fs::remove(file, left_behind);
    throw;
  }
}

}  // namespace clgauge
