#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/step.h"

// Names, and lists of them for messages.
namespace clgauge {

inline bool IsWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

inline bool IsWord(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, IsWordCharacter);
}

inline bool IsIdentifier(std::string_view text) {
  return IsWord(text) && (text.front() < '0' || text.front() > '9');
}

// Whether `word` stands in `text`, and not as a part of a longer word.
inline bool HasWord(std::string_view text, std::string_view word) {
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + word.size();
    if (at > 0 && IsWordCharacter(text[at - 1])) continue;
    if (end == text.size() || !IsWordCharacter(text[end])) return true;
  }
  return false;
}

// "a, b, c" or "none", of things that have a `name`.
template <typename Named>
std::string ListNames(const std::vector<Named>& things) {
  std::string list;
  for (const Named& thing : things) list += (list.empty() ? "" : ", ") + thing.name;
  return list.empty() ? "none" : list;
}

// "out", or "particles.mass"
inline std::string FieldLabel(const std::string& buffer, const std::string& field) {
  return field.empty() ? buffer : fmt::format("{}.{}", buffer, field);
}

// "2.0", never "2", so that it is a floating-point literal in TOML and in OpenCL C.
inline std::string RealText(double number) {
  const std::string text = fmt::to_string(number);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

// "64x4"
inline std::string ExtentText(const Extent& extent) { return fmt::format("{}", fmt::join(extent, "x")); }

}  // namespace clgauge
