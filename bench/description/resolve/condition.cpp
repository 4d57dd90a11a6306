#include "description/resolve/condition.h"

#include <map>
#include <regex>

namespace clgauge {

Condition ParseCondition(const Setting& text) {
  using enum RepeatWhile::Relation;
  static const std::map<std::string, RepeatWhile::Relation> relations{
      {"==", kEqual},       {"!=", kUnequal}, {"<", kLess},
      {"<=", kLessOrEqual}, {">", kGreater},  {">=", kGreaterOrEqual}};
  static const std::regex pattern(
      R"( *(\w+)(?:\.([\w.\[\]]+))? *\(([^<>=!]+)\) *([<>]=?|[=!]=)([^<>=!&|?]+))");
  constexpr std::size_t kLongest = 1024;  // std::regex recurses once for each character
  std::smatch parts;
  if (text.text.size() > kLongest || !std::regex_match(text.text, parts, pattern)) {
    throw DescriptionError(text.place,
                           "compare one number of a buffer with a limit, as in \"changed(0) != 0\"");
  }
  return {{parts[1], text.place},
          parts[2],
          {parts[3], text.place},
          relations.at(parts[4]),
          {parts[5], text.place}};
}

}  // namespace clgauge
