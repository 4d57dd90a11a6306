#pragma once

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

// Writes to standard output, at once.
void Print(std::string_view text);

// A line on standard error, which stays.
void Note(std::string_view line);
void Warn(std::string_view line);

// A line on standard error that the next output of any kind replaces. Shown on a terminal only.
void ShowProgress(std::string_view line);
void ClearProgress();

}  // namespace clgauge
