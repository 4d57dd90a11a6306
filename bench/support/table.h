#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/terminal.h"

namespace clgauge {

enum class Format { kTable, kMarkdown, kJson, kCsv };

enum class Align { kLeft, kRight };

struct Column {
  std::string heading;
  Align align = Align::kLeft;
};

struct Cell {
  Cell(std::string text = "", Style style = Style::kPlain) : text(std::move(text)), style(style) {}
  Cell(const char* text) : text(text) {}

  std::string text;
  Style style = Style::kPlain;
};

// Cells hold plain text, and it stays text in every format: no markup, no formula, no control character.
struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;  // a row may stop short of the last column

  // Where the table is too wide, its widest texts take several lines. If that is not enough, the last columns
  // move below their rows.
  std::string Aligned(std::string_view indent = "", std::size_t width = TerminalWidth()) const;
  std::string Markdown() const;
  std::string Csv() const;
};

// Text that Markdown shows as it is, in a table cell or outside one.
std::string EscapeMarkdown(std::string_view text);

}  // namespace clgauge
