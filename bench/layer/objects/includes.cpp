#include "layer/objects/includes.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <string_view>
#include <utility>
#include <vector>

#include "layer/files.h"

namespace clgauge::layer {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kBlanks = " \t";

bool IsPartOfWord(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::string_view WithoutLeading(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

std::string_view WithoutTrailing(std::string_view text, std::string_view characters) {
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

// Whether the word "include" asks for a file, given all the text before it.
bool IsDirective(std::string_view before) {
  if (before.ends_with("__has_")) return true;
  before = WithoutTrailing(before, " \t\\\r\n");
  if (!before.ends_with('#')) return before.ends_with("*/");  // a comment may hide the sign
  before = WithoutTrailing(before.substr(0, before.size() - 1), kBlanks);
  return before.empty() || before.ends_with('\n') || before.ends_with('\r') || before.ends_with("*/") ||
         before == "\xef\xbb\xbf";
}

class IncludeReader {
 public:
  explicit IncludeReader(Recipe& recipe) : recipe_(recipe), directory_(recipe.directory) {
    const contract::BuildOptions options = contract::SplitOptions(recipe.options);
    for (const std::string& folder : options.include_folders) folders_.push_back(directory_ / folder);
    // Clang's other ways to name a file or a folder: -include, -isystem, --include-path...
    const std::string others = ' ' + options.others;
    if (others.find(" -i") != std::string::npos || others.find(" --include") != std::string::npos)
      recipe.may_include_more = true;
  }

  void Scan(std::string_view text, const fs::path& own_folder) {
    constexpr std::string_view kWord = "include";
    for (std::size_t at = 0; (at = text.find(kWord, at)) != std::string_view::npos; at += kWord.size()) {
      if (!IsDirective(text.substr(0, at))) continue;
      std::string_view rest = text.substr(at + kWord.size());
      if (rest.starts_with("_next")) recipe_.may_include_more = true;
      if (!rest.empty() && IsPartOfWord(rest.front())) continue;
      rest = WithoutLeading(rest, " \t(");
      if (rest.starts_with('"') || rest.starts_with('<')) {
        Read(std::string(rest.substr(1, rest.find_first_of("\">\n", 1) - 1)), own_folder);
      } else if (!rest.starts_with(')')) {  // as in defined(__has_include)
        recipe_.may_include_more = true;
      }
    }
  }

 private:
  void Read(std::string name, const fs::path& own_folder) {
    std::ranges::replace(name, '\\', '/');
    ReadFrom(own_folder / name);
    ReadFrom(directory_ / name);
    for (const fs::path& folder : folders_) {
      if (ReadFrom(folder / name)) return;
    }
  }

  // The path is opened as it is written, since ".." leads elsewhere behind a symbolic link.
  bool ReadFrom(const fs::path& path) {
    const std::string name = path.lexically_normal();
    std::optional<std::string> text = ReadWhole(path);
    if (!text) return false;
    const auto [file, is_new] = recipe_.included.try_emplace(name, *text);
    if (file->second != *text) recipe_.may_include_more = true;
    if (is_new) Scan(file->second, path.parent_path());
    return true;
  }

  Recipe& recipe_;
  fs::path directory_;
  std::vector<fs::path> folders_;  // of -I
};

}  // namespace

void ReadIncludes(Recipe& recipe) {
  IncludeReader reader(recipe);
  reader.Scan(recipe.source, recipe.directory);
  for (const auto& [name, text] : recipe.headers) reader.Scan(text, recipe.directory);
}

}  // namespace clgauge::layer
