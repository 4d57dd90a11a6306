#include "support/terminal.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <fmt/color.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "support/errors.h"
#include "support/text.h"

namespace clgauge {
namespace {

bool& ColourIsOn() {
  const char* refusal = std::getenv("NO_COLOR");
  static bool on = isatty(STDOUT_FILENO) != 0 && (refusal == nullptr || *refusal == '\0');
  return on;
}

fmt::text_style TextStyle(Style style) {
  switch (style) {
    case Style::kBold:
      return fmt::emphasis::bold;
    case Style::kDim:
      return fmt::emphasis::faint;
    case Style::kGood:
      return fmt::fg(fmt::terminal_color::green);
    case Style::kDoubtful:
      return fmt::fg(fmt::terminal_color::yellow);
    case Style::kBad:
      return fmt::fg(fmt::terminal_color::red);
    case Style::kPlain:
      break;
  }
  return {};
}

std::size_t WidthOf(int stream) {
  constexpr std::size_t kNarrowest = 40;
  winsize size{};
  if (ioctl(stream, TIOCGWINSZ, &size) != 0) return kAnyWidth;
  const char* wish = std::getenv("COLUMNS");
  std::size_t columns = wish == nullptr ? 0 : std::strtoul(wish, nullptr, 10);
  if (columns == 0) columns = size.ws_col;
  return columns == 0 ? kAnyWidth : std::max(columns, kNarrowest);
}

bool progress_is_shown = false;

}  // namespace

std::string Styled(std::string_view text, Style style) {
  return ColourIsOn() ? fmt::format(TextStyle(style), "{}", text) : std::string(text);
}

std::string WithoutColour(std::string_view styled) {
  std::string plain(styled);
  for (std::size_t start = 0; (start = plain.find('\x1b', start)) != std::string::npos;) {
    plain.erase(start, std::min(plain.find('m', start), plain.size()) + 1 - start);
  }
  return plain;
}

void UseColour(bool on) { ColourIsOn() = on; }

std::size_t TerminalWidth() { return WidthOf(STDOUT_FILENO); }

void Print(std::string_view text) {
  ClearProgress();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw UsageError("cannot write to standard output: {}", std::strerror(errno));
  }
}

void Note(std::string_view line) {
  ClearProgress();
  std::fputs(fmt::format("{}\n", line).c_str(), stderr);
}

void Tell(std::string_view message) { Note(Fold(message, WidthOf(STDERR_FILENO))); }

void Warn(std::string_view line) { Tell(fmt::format("warning: {}", line)); }

void ShowProgress(std::string_view line) {
  if (isatty(STDERR_FILENO) == 0) return;
  // Wrapping is switched off for this line, so that erasing one line erases all of it.
  std::fputs(fmt::format("\r\x1b[K\x1b[?7l{}\x1b[?7h\r", OneLine(line)).c_str(), stderr);
  progress_is_shown = true;
}

void ClearProgress() {
  if (progress_is_shown) std::fputs("\r\x1b[K", stderr);
  progress_is_shown = false;
}

}  // namespace clgauge
