#include "opencl/compiler_message.h"

#include <charconv>
#include <vector>

#include <fmt/format.h>

#include "support/text.h"

namespace clgauge::opencl {
namespace {

constexpr std::string_view kJoinedName = "<kernel>:";
constexpr std::string_view kMark = "#line ";

// Takes the number that `text` starts with off it. Zero if there is none.
std::size_t TakeNumber(std::string_view& text) {
  std::size_t number = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

// "file:line" for a line of the joined source, counted from 1.
std::string Origin(const std::vector<std::string>& lines, std::size_t line) {
  for (std::size_t mark = line <= lines.size() ? line : 0; mark > 0; --mark) {
    std::string_view text = lines[mark - 1];
    if (!text.starts_with(kMark)) continue;
    text.remove_prefix(kMark.size());
    const std::size_t first = TakeNumber(text);
    const std::vector<std::string> quoted = Split(text, '"');
    if (quoted.size() == 3) return fmt::format("{}:{}", quoted[1], first + line - mark - 1);
  }
  return fmt::format("{}{}", kJoinedName, line);
}

}  // namespace

std::string AtUsersLines(std::string_view message, std::string_view source) {
  const std::vector<std::string> lines = Split(source, '\n');
  std::string translated;
  for (std::size_t at = message.find(kJoinedName); at != std::string::npos; at = message.find(kJoinedName)) {
    translated += message.substr(0, at);
    message.remove_prefix(at + kJoinedName.size());
    translated += Origin(lines, TakeNumber(message));
  }
  return translated.append(message);
}

}  // namespace clgauge::opencl
