#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/terminal.h"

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

// The number of characters without colours' codes, which is the width on a terminal for all but East Asian
// scripts.
std::size_t DisplayWidth(std::string_view text);

// Breaks one line into several, at spaces. A word that is too long for a line, such as a row's name, breaks
// after a slash or a comma, and otherwise stays whole.
std::vector<std::string> BreakLine(std::string_view line, std::size_t width);

// Breaks a paragraph into lines that fit, and that are short enough to read. The first starts with `lead`;
// the rest line up behind it, or below it if that would leave too little room.
std::string Wrap(std::string_view paragraph, std::string_view lead = "", std::size_t width = TerminalWidth());

// Breaks only the lines that do not fit, and indents what hangs over. So in a pipe a line stays a line.
std::string Fold(std::string_view text, std::size_t width = TerminalWidth());

// Text that HTML shows as it is, in an element or in a quoted attribute.
std::string EscapeHtml(std::string_view text);

// One word for a POSIX shell, quoted only where it must be.
std::string ShellQuote(std::string_view word);

}  // namespace clgauge
