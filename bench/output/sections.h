#pragma once

#include <string>
#include <utility>
#include <vector>

#include "support/table.h"

// A report in plain text, before it is laid out for a terminal, as Markdown or as a page.
namespace clgauge::output {

struct Passage {
  enum class Kind { kParagraph, kCode, kDiff, kTable };

  Kind kind = Kind::kParagraph;
  std::string text;
  Table table;
};

inline Passage Paragraph(std::string text) { return {Passage::Kind::kParagraph, std::move(text)}; }

struct Section {
  std::string heading;  // empty for the first
  std::vector<Passage> passages;
};

// As Markdown, or else for a terminal.
std::string TextOf(const std::vector<Section>& sections, Format format);

}  // namespace clgauge::output
