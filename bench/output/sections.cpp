#include "output/sections.h"

#include <algorithm>
#include <string_view>

#include <fmt/format.h>

#include "support/terminal.h"
#include "support/text.h"

namespace clgauge::output {
namespace {

using Kind = Passage::Kind;

std::string Code(const Passage& passage, std::string_view indent, bool has_colour) {
  std::string text;
  for (const std::string& line : Split(passage.text, '\n')) {
    Style style = Style::kPlain;
    if (has_colour && passage.kind == Kind::kDiff && line.starts_with('+')) style = Style::kGood;
    if (has_colour && passage.kind == Kind::kDiff && line.starts_with('-')) style = Style::kBad;
    text += fmt::format("{}{}\n", indent, Styled(OneLine(line), style));
  }
  return text;
}

std::string ForTerminal(const Section& section) {
  const std::string indent = section.heading.empty() ? "" : "   ";
  std::string text =
      section.heading.empty() ? "" : Styled(Fold(OneLine(section.heading)), Style::kBold) + '\n';
  for (const Passage& passage : section.passages) {
    if (passage.kind == Kind::kParagraph) {
      text += Wrap(passage.text, indent);
    } else if (passage.kind == Kind::kLine) {
      text += Styled(Fold(indent + OneLine(passage.text)), passage.style) + '\n';
    } else if (passage.kind == Kind::kTable) {
      text += (section.heading.empty() ? "\n" : "") + passage.table.Aligned("   ");
    } else {
      text += Code(passage, indent + "  ", true);
    }
  }
  return text;
}

// Code is indented, since a fence could be closed by the user's own text.
std::string AsMarkdown(const Section& section) {
  std::vector<std::string> blocks;
  if (!section.heading.empty()) blocks.push_back(fmt::format("### {}\n", EscapeMarkdown(section.heading)));
  for (const Passage& passage : section.passages) {
    if (passage.kind == Kind::kParagraph) {
      blocks.push_back(EscapeMarkdown(passage.text) + '\n');
    } else if (passage.kind == Kind::kLine && passage.style != Style::kPlain) {
      blocks.push_back(fmt::format("**{}**\n", EscapeMarkdown(passage.text)));
    } else if (passage.kind == Kind::kLine) {
      if (blocks.empty() || !blocks.back().starts_with("- ")) blocks.emplace_back();
      blocks.back() += fmt::format("- {}\n", EscapeMarkdown(passage.text));
    } else {
      blocks.push_back(passage.kind == Kind::kTable ? passage.table.Markdown()
                                                    : Code(passage, "    ", false));
    }
  }
  return Join(blocks, "\n");
}

}  // namespace

std::string TextOf(const std::vector<Section>& sections, Format format) {
  std::vector<std::string> parts(sections.size());
  std::ranges::transform(sections, parts.begin(), format == Format::kMarkdown ? AsMarkdown : ForTerminal);
  return Join(parts, "\n");
}

}  // namespace clgauge::output
