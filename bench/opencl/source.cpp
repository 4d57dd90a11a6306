#include "opencl/source.h"

#include <algorithm>
#include <filesystem>
#include <regex>

#include "support/errors.h"
#include "support/hash.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge::opencl {
namespace {

namespace fs = std::filesystem;

// Whether a block comment is open after this line, given whether one was before it.
bool EndsInComment(std::string_view line, bool in_comment) {
  for (std::size_t i = 0; i + 1 < line.size(); ++i) {
    const std::string_view pair = line.substr(i, 2);
    if (!in_comment && pair == "//") break;
    if (pair != (in_comment ? "*/" : "/*")) continue;
    in_comment = !in_comment;
    ++i;
  }
  return in_comment;
}

class Expander {
 public:
  explicit Expander(const FileLookup& lookup) : lookup_(lookup) {}

  // Returns whether there is such a file.
  bool Append(const fs::path& file) {
    const std::string name = file.lexically_normal();
    if (std::ranges::count(open_, name) > 0) return true;  // a cycle, which the file's guard would end here
    const std::optional<std::string> text = lookup_(name);
    if (!text) return false;
    open_.push_back(name);
    AppendLines(name, *text);
    open_.pop_back();
    return true;
  }

  std::string joined;

 private:
  void AppendLines(const std::string& name, std::string_view text) {
    if (joined.size() > kMostSourceBytes)
      throw UsageError("{}: the source and its includes come to more than {}", name,
                       FormatBytes(kMostSourceBytes));
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);  // a byte-order mark
    // The text may stand in a branch that is not taken, so "once" is left to the preprocessor, as a guard.
    const std::string guard = "CLGAUGE_ONCE_" + HexHash(name);
    bool guarded = false;
    bool in_comment = false;
    std::size_t number = 1;
    Mark(name, number);
    for (const std::string& line : Split(text, '\n')) {
      const std::string directive = in_comment ? "" : Directive(line);
      in_comment = EndsInComment(line, in_comment);
      ++number;
      if (directive == "once" && !std::exchange(guarded, true)) {
        joined += fmt::format("#ifndef {0}\n#define {0}\n", guard);
      } else if (!directive.starts_with('"') || !Include(name, directive.substr(1))) {
        joined += line + '\n';
        // A branch that is not taken hides its marks, though its included lines still count.
        if (directive != "branch" || in_comment || Trim(line).ends_with('\\')) continue;
      }
      Mark(name, number);
      if (in_comment) joined += "/* ";
    }
    if (guarded) joined += "#endif\n";
  }

  // "once" for #pragma once; "branch" for the end of one; a quote and the file's name for an #include; else
  // nothing.
  static std::string Directive(const std::string& line) {
    static const std::regex pattern(
        R"(\s*#\s*(?:pragma\s+(once)|include\s*["<]([^">]+)[">]|(else|elif|endif)))");
    constexpr std::size_t kLongest = 1024;  // std::regex recurses once for each character
    const std::string start = line.substr(0, kLongest);
    std::smatch match;
    if (!std::regex_search(start, match, pattern, std::regex_constants::match_continuous)) return "";
    if (match[3].matched) return "branch";
    return match[1].matched ? match[1].str() : '"' + match[2].str();
  }

  bool Include(const fs::path& includer, const std::string& name) {
    return Append(includer.parent_path() / name) || Append(name);
  }

  void Mark(std::string name, std::size_t line) {
    std::ranges::replace_if(
        name, [](char c) { return c == '"' || c == '\\' || c == '\n'; }, '_');
    joined += fmt::format("#line {} \"{}\"\n", line, name);
  }

  const FileLookup& lookup_;
  std::vector<std::string> open_;
};

}  // namespace

std::string Source::Hash() const { return HexHash(options + '\0' + text); }

std::string JoinSources(const std::vector<std::string>& files, const FileLookup& lookup) {
  Expander expander(lookup);
  for (const std::string& file : files) {
    if (!expander.Append(file)) throw UsageError("cannot read {}: no such file", file);
  }
  return expander.joined;
}

}  // namespace clgauge::opencl
