#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clgauge {

std::vector<std::string> Split(std::string_view text, char separator);
std::string Join(std::span<const std::string> parts, std::string_view separator);
std::string Listed(std::span<const std::string> words);  // "a, b and c"
std::string Trim(std::string_view text);
std::string Lowercase(std::string_view text);

// "1 row", "40,000 rows". Give `plural` where an s does not make it.
std::string Counted(std::uint64_t count, std::string_view singular, std::string_view plural = "");

// Replaces each byte that is no part of a UTF-8 character with '?'. Drivers' strings can hold anything.
std::string ValidUtf8(std::string_view text);

// Valid UTF-8 with a space for each control character, so that it cannot steer a terminal.
std::string OneLine(std::string_view text);

// The number of characters, which is the width on a terminal for all but East Asian scripts.
std::size_t DisplayWidth(std::string_view text);

// Breaks a paragraph into lines that fit a terminal. The first starts with `lead`; the rest line up behind
// it.
std::string Wrap(std::string_view paragraph, std::string_view lead = "");

// Text that HTML shows as it is, in an element or in a quoted attribute.
std::string EscapeHtml(std::string_view text);

// One word for a POSIX shell, quoted only where it must be.
std::string ShellQuote(std::string_view word);

}  // namespace clgauge
