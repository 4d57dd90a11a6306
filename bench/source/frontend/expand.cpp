#include "source/frontend/expand.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "source/frontend/parse.h"

namespace clgauge::source {
namespace {

constexpr const char* kName = "expanded.cl";

// Whether two tokens can be written with nothing between them, and stay two.
bool MayTouch(const Token& left, const Token& right) {
  const auto is_separator = [](char c) {
    return std::string_view("()[],;").find(c) != std::string_view::npos;
  };
  const bool did_touch = left.location.getLocWithOffset(static_cast<int>(left.text.size())) == right.location;
  return !right.follows_space &&
         (did_touch || is_separator(left.text.back()) || is_separator(right.text.front()));
}

std::string Mark(Line line) {
  std::ranges::replace_if(
      line.file, [](char c) { return c == '"' || c == '\\' || c == '\n'; }, '_');
  return fmt::format("\n#line {} \"{}\"\n", line.number, line.file);
}

}  // namespace

Program Expand(const Unit& unit, Unrolling unrolling) {
  std::string text;
  Line at;
  const Token* previous = nullptr;
  for (const Token& token : unit.tokens()) {
    if (token.text.empty() || (token.kind == Token::Kind::kUnrollPragma && unrolling == Unrolling::kDropped))
      continue;
    if (token.kind != Token::Kind::kCode) {
      text += '\n' + token.text;
      at = {};
      continue;
    }
    const Line line = unit.LineOf(token.location);
    if (line != at) {
      text += line == Line{at.file, at.number + 1} ? "\n" : Mark(line);
    } else if (previous != nullptr && !MayTouch(*previous, token)) {
      text += ' ';
    }
    text += token.text;
    at = line;
    previous = &token;
  }
  // Warnings about this text are not the user's to mend, even under -Werror.
  return {.options = WithoutMacros(unit.program().options) + " -w",
          .files = {kName},
          .texts = {{kName, text + '\n'}}};
}

}  // namespace clgauge::source
