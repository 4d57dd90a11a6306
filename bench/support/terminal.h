#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>

// Results go to standard output; progress and warnings go to standard error.
namespace clgauge {

enum class Style { kPlain, kBold, kDim, kGood, kDoubtful, kBad };

// Colours `text` when standard output is a terminal and NO_COLOR is not set.
std::string Styled(std::string_view text, Style style);

std::string WithoutColour(std::string_view styled);

// Overrides that rule.
void UseColour(bool on);

inline constexpr std::size_t kAnyWidth = std::numeric_limits<std::size_t>::max();

// The columns of the terminal on standard output, which COLUMNS overrides. A file or a pipe has kAnyWidth.
std::size_t TerminalWidth();

// Writes to standard output, at once.
void Print(std::string_view text);

// A line on standard error, which stays.
void Note(std::string_view line);

// The same for prose, which is folded to fit a terminal.
void Tell(std::string_view message);
void Warn(std::string_view line);

// A line on standard error that the next output of any kind replaces. Shown on a terminal only.
void ShowProgress(std::string_view line);
void ClearProgress();

}  // namespace clgauge
