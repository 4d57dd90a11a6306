#include "opencl/source.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "support/errors.h"
#include "support/hash.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge::opencl {
namespace {

namespace fs = std::filesystem;

// A line as the preprocessor sees it: it goes on after a backslash, and through a block comment.
struct LogicalLine {
  std::string_view text;  // without its line feed
  std::string code;       // with a space for each comment
};

// The length of the backslash and line end that `text` starts with, or zero.
std::size_t SpliceLength(std::string_view text) {
  if (!text.starts_with('\\')) return 0;
  const std::size_t end = text.find_first_not_of(" \t\r", 1);
  return end != std::string_view::npos && text[end] == '\n' ? end + 1 : 0;
}

// Takes the first line off `rest`, but for its line feed.
LogicalLine TakeLine(std::string_view& rest) {
  const std::string_view start = rest;
  std::string code;
  char quote = 0;
  bool is_escaped = false;
  bool in_line_comment = false;
  while (!rest.empty() && rest.front() != '\n') {
    std::size_t length = 1;
    if (const std::size_t splice = SpliceLength(rest); splice > 0) {
      length = splice;
    } else if (quote != 0) {
      code += rest.front();
      if (!is_escaped && rest.front() == quote) quote = 0;
      is_escaped = !is_escaped && rest.front() == '\\';
    } else if (in_line_comment || rest.starts_with("//")) {
      in_line_comment = true;
    } else if (rest.starts_with("/*")) {
      length = std::min(rest.find("*/", 2), rest.size() - 2) + 2;
      code += ' ';
    } else {
      code += rest.front();
      if (rest.front() == '"' || rest.front() == '\'') quote = rest.front();
    }
    rest.remove_prefix(length);
  }
  return {start.substr(0, start.size() - rest.size()), std::move(code)};
}

struct Directive {
  std::string name;  // empty for a line of code
  std::string operand;
};

Directive DirectiveOf(const LogicalLine& line) {
  const std::string code = Trim(line.code);
  if (!code.starts_with('#')) return {};
  const std::string rest = Trim(code.substr(1));
  const auto end =
      std::ranges::find_if(rest, [](unsigned char c) { return std::isalpha(c) == 0 && c != '_'; });
  return {{rest.begin(), end}, Trim(std::string(end, rest.end()))};
}

// The name in "name" or <name>, at the start of a text.
std::optional<std::string> HeaderName(std::string_view text) {
  if (!text.starts_with('"') && !text.starts_with('<')) return std::nullopt;
  std::string name(text.substr(1, text.find(text.front() == '<' ? '>' : '"', 1) - 1));
  std::ranges::replace(name, '\\', '/');
  return name;
}

class Expander {
 public:
  Expander(const Program& program, const FileLookup& lookup) : program_(program), lookup_(lookup) {
    for (const std::string& file : program.files) {
      const std::string name = fs::path(file).lexically_normal();
      if (!lookup_(name)) throw UsageError("cannot read {}: no such file", file);
      Append(name);
    }
  }

  std::string joined;
  std::optional<std::string> next_computed_include;

 private:
  void Append(const std::string& name) {
    if (std::ranges::count(open_, name) > 0) return;  // a cycle, which the file's guard would end here
    if (joined.size() > kMostSourceBytes) {
      throw UsageError("{}: the source and its includes come to more than {}", name,
                       FormatBytes(kMostSourceBytes));
    }
    open_.push_back(name);
    AppendLines(lookup_(name).value_or(""));
    open_.pop_back();
  }

  void AppendLines(std::string_view rest) {
    if (rest.starts_with("\xef\xbb\xbf")) rest.remove_prefix(3);  // a byte-order mark
    bool guarded = false;
    std::size_t number = 1;
    Mark(number);
    for (bool more = true; more; rest.remove_prefix(more ? 1 : 0)) {
      const LogicalLine line = TakeLine(rest);
      more = !rest.empty();
      number += 1 + static_cast<std::size_t>(std::ranges::count(line.text, '\n'));
      const Directive directive = DirectiveOf(line);
      if (directive.name == "pragma" && directive.operand == "once" && !std::exchange(guarded, true)) {
        // The text may stand in a branch that is not taken, so "once" is left to the preprocessor, as a
        // guard.
        const std::string guard = "CLGAUGE_ONCE_" + HexHash(open_.back());
        AppendDirective({"ifndef", guard});
        AppendDirective({"define", guard});
      } else if (!AppendReplacement(directive)) {
        joined.append(line.text) += '\n';
        Note(directive);
        // A branch that is not taken hides its marks, though its included lines still count.
        if (directive.name != "else" && directive.name != "elif" && directive.name != "endif") continue;
      }
      Mark(number);
    }
    if (guarded) AppendDirective({"endif", ""});
  }

  // Returns whether the directive asks for a file, and has been answered.
  bool AppendReplacement(const Directive& directive) {
    if (directive.name == "include") return Include(directive.operand);
    if (directive.name != "if" && directive.name != "elif") return false;
    const std::string condition = WithHeadersFound(directive.operand);
    if (condition == directive.operand) return false;
    AppendDirective({directive.name, condition});
    return true;
  }

  bool Include(std::string operand) {
    if (!HeaderName(operand)) {
      if (computed_ == program_.computed_includes.size()) {
        AskPreprocessor(operand);
        return false;
      }
      operand = program_.computed_includes[computed_++];
    }
    const std::optional<std::string> found = Find(operand);
    if (found) {
      Append(*found);
    } else if (operand.starts_with('"') && !program_.texts.empty()) {
      // A compiler might find it in the current folder, where no hash covers it.
      AppendDirective(
          {"error", operand + " is not beside this file or the description, or in a folder of -I"});
      return true;
    }
    return found.has_value();
  }

  std::optional<std::string> Find(std::string_view operand) const {
    const std::optional<std::string> header = HeaderName(operand);
    if (!header) return std::nullopt;
    std::vector<fs::path> folders{fs::path(open_.back()).parent_path(), ""};
    folders.insert(folders.end(), program_.include_folders.begin(), program_.include_folders.end());
    for (const fs::path& folder : folders) {
      if (std::string name = (folder / *header).lexically_normal(); lookup_(name)) return name;
    }
    return std::nullopt;
  }

  // Puts 1 in place of each __has_include() of a file that the compiler will not see.
  std::string WithHeadersFound(std::string condition) const {
    constexpr std::string_view kOperator = "__has_include";
    for (std::size_t at = 0; (at = condition.find(kOperator, at)) != std::string::npos; ++at) {
      const std::size_t open = condition.find_first_not_of(' ', at + kOperator.size());
      const std::size_t close = condition.find(')', open);
      if (close == std::string::npos || condition[open] != '(') continue;
      if (Find(Trim(condition.substr(open + 1, close - open - 1))))
        condition.replace(at, close + 1 - at, "1");
    }
    return condition;
  }

  void AppendDirective(const Directive& directive) {
    joined +=
        fmt::format("#{}{}{}\n", directive.name, directive.operand.empty() ? "" : " ", directive.operand);
    Note(directive);
  }

  // Keeps what decides the macros' values.
  void Note(const Directive& directive) {
    const std::string& name = directive.name;
    if (name.starts_with("if")) {
      ++open_conditions_;
    } else if (name == "endif") {
      open_conditions_ -= open_conditions_ > 0 ? 1 : 0;
    } else if (!name.starts_with("el") && name != "define" && name != "undef") {
      return;
    }
    directives_ += fmt::format("#{} {}\n", name, directive.operand);
  }

  void AskPreprocessor(const std::string& macro) {
    if (next_computed_include) return;
    next_computed_include = directives_ + fmt::format(R"(#define CLGAUGE_QUOTE(x) #x
#define CLGAUGE_EXPAND(x) CLGAUGE_QUOTE(x)
__constant char clgauge_include[] = CLGAUGE_EXPAND({});
#define CLGAUGE_REACHED
)",
                                                      macro);
    for (std::size_t i = 0; i < open_conditions_; ++i) *next_computed_include += "#endif\n";
    *next_computed_include += "#ifndef CLGAUGE_REACHED\n__constant char clgauge_include[] = \"\";\n#endif\n";
  }

  void Mark(std::size_t line) {
    std::string name = open_.back();
    std::ranges::replace_if(
        name, [](char c) { return c == '"' || c == '\\' || c == '\n'; }, '_');
    joined += fmt::format("#line {} \"{}\"\n", line, name);
  }

  const Program& program_;
  const FileLookup& lookup_;
  std::vector<std::string> open_;
  std::string directives_;
  std::size_t open_conditions_ = 0;
  std::size_t computed_ = 0;
};

}  // namespace

std::string Source::Hash() const { return HexHash(options + '\0' + text); }

std::string JoinSources(const std::vector<std::string>& files, const FileLookup& lookup) {
  return Expander({.files = files}, lookup).joined;
}

Source SourceOf(const Program& program) {
  const FileLookup lookup = [&](const std::string& name) {
    return program.texts.contains(name) ? std::optional(program.texts.at(name)) : std::nullopt;
  };
  return {.text = Expander(program, lookup).joined + program.epilogue, .options = program.options};
}

std::optional<std::string> NextComputedInclude(const Program& program, const FileLookup& lookup) {
  return Expander(program, lookup).next_computed_include;
}

}  // namespace clgauge::opencl
