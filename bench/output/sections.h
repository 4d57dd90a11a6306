#pragma once

#include <string>
#include <utility>
#include <vector>

#include "support/table.h"

// A report in plain text, before it is laid out for a terminal, as Markdown or as a page.
namespace clgauge::output {

struct Passage {
  enum class Kind { kParagraph, kCode, kDiff, kTable, kLine };

  Kind kind = Kind::kParagraph;
  std::string text;
  Table table;
  Style style = Style::kPlain;  // of a line
};

inline Passage Paragraph(std::string text) { return {Passage::Kind::kParagraph, std::move(text)}; }

// A statement that scripts may look for: only a terminal breaks it. In Markdown it is an item of a list, or
// with a style, a bold paragraph.
inline Passage Statement(std::string text, Style style = Style::kPlain) {
  return {Passage::Kind::kLine, std::move(text), {}, style};
}

struct Section {
  std::string heading;  // empty for the first
  std::vector<Passage> passages;
};

// As Markdown, or else for a terminal.
std::string TextOf(const std::vector<Section>& sections, Format format);

}  // namespace clgauge::output
