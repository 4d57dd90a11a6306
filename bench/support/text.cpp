#include "support/text.h"

#include <algorithm>
#include <cctype>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/locale/utf.hpp>
#include <fmt/format.h>

namespace clgauge {

std::vector<std::string> Split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  boost::split(parts, text, [separator](char c) { return c == separator; });
  return parts;
}

std::string Join(std::span<const std::string> parts, std::string_view separator) {
  return boost::join(std::vector(parts.begin(), parts.end()), std::string(separator));
}

std::string Listed(std::span<const std::string> words) {
  if (words.size() < 2) return Join(words, "");
  return Join(words.first(words.size() - 1), ", ") + " and " + words.back();
}

std::string Trim(std::string_view text) { return boost::trim_copy(std::string(text)); }

std::string Lowercase(std::string_view text) { return boost::to_lower_copy(std::string(text)); }

std::string Counted(std::uint64_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", singular);
  return plural.empty() ? fmt::format("{} {}s", fmt::group_digits(count), singular)
                        : fmt::format("{} {}", fmt::group_digits(count), plural);
}

std::string ValidUtf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::string valid(text);
  for (auto next = valid.begin(); next != valid.end();) {
    const auto first = next;
    const utf::code_point character = utf::utf_traits<char>::decode(next, valid.end());
    if (character != utf::illegal && character != utf::incomplete) continue;
    *first = '?';
    next = first + 1;
  }
  return valid;
}

std::string OneLine(std::string_view text) {
  std::string line = ValidUtf8(text);
  std::ranges::replace_if(
      line, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return line;
}

std::size_t DisplayWidth(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(WithoutColour(text), boost::locale::utf::utf_traits<char>::is_lead));
}

std::vector<std::string> BreakLine(std::string_view line, std::size_t width) {
  std::vector<std::string> lines(1);
  std::size_t column = 0;
  const auto add = [&](std::size_t gap, std::string_view piece) {
    if (column > 0 && column + gap + DisplayWidth(piece) > width) {
      lines.emplace_back();
      column = gap = 0;
    }
    lines.back().append(gap, ' ') += piece;
    column += gap + DisplayWidth(piece);
  };
  std::size_t gap = 0;
  for (const std::string& word : Split(line, ' ')) {
    const std::string_view joints = DisplayWidth(word) > width ? "/," : "";
    for (std::string_view rest = word; !rest.empty(); gap = 0) {
      const std::size_t size = std::min(rest.find_first_of(joints), rest.size() - 1) + 1;
      add(gap, rest.substr(0, size));
      rest.remove_prefix(size);
    }
    ++gap;
  }
  return lines;
}

std::string Wrap(std::string_view paragraph, std::string_view lead, std::size_t width) {
  constexpr std::size_t kWidestProse = 100;
  constexpr std::size_t kIndentBelow = 6;
  width = std::min(width, kWidestProse);
  std::vector<std::string> words = Split(OneLine(paragraph), ' ');
  std::erase(words, "");
  std::string text(lead);
  std::string indent(DisplayWidth(lead), ' ');
  if (indent.size() > width / 2) {
    indent.resize(kIndentBelow, ' ');
    text.erase(text.find_last_not_of(' ') + 1);
    text = (text.empty() ? "" : Fold(text, width) + '\n') + indent;
  }
  return text + Join(BreakLine(Join(words, " "), width - indent.size()), '\n' + indent) + '\n';
}

std::string Fold(std::string_view text, std::size_t width) {
  std::vector<std::string> lines = Split(text, '\n');
  for (std::string& line : lines) {
    if (DisplayWidth(line) <= width) continue;
    const std::size_t margin = std::min(line.find_first_not_of(' '), width / 2);
    const std::string indent(margin + 2, ' ');
    const std::string folded = Join(BreakLine(line.substr(margin), width - indent.size()), '\n' + indent);
    line.replace(margin, line.size(), folded);
  }
  return Join(lines, "\n");
}

std::string EscapeHtml(std::string_view text) {
  std::string escaped;
  for (const char c : ValidUtf8(text)) {
    const bool is_markup = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    escaped += is_markup ? "&#" + std::to_string(c) + ';' : std::string(1, c);
  }
  return escaped;
}

std::string ShellQuote(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=.,/:@%").find(static_cast<char>(c)) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  return "'" + boost::replace_all_copy(std::string(word), "'", R"('\'')") + "'";
}

}  // namespace clgauge
