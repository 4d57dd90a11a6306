#include "tracking/last_lines.h"

#include <algorithm>

#include "support/text.h"

namespace clgauge::tracking {

std::string LastLines(std::string_view output) {
  constexpr std::size_t kShown = 15;
  const std::vector<std::string> lines = Split(Trim(output), '\n');
  std::string text;
  for (std::size_t i = lines.size() - std::min(lines.size(), kShown); i < lines.size(); ++i) {
    if (!lines[i].empty()) text += "\n  " + OneLine(lines[i]);
  }
  return text;
}

}  // namespace clgauge::tracking
