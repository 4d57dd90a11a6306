#include "support/table.h"

#include <algorithm>
#include <charconv>
#include <functional>
#include <numeric>

#include "support/text.h"

namespace clgauge {
namespace {

std::vector<Cell> Headings(const std::vector<Column>& columns) {
  std::vector<Cell> headings;
  headings.reserve(columns.size());
  for (const Column& column : columns) headings.emplace_back(column.heading, Style::kDim);
  return headings;
}

std::string Joined(const std::vector<Cell>& row, std::size_t columns, std::string_view separator,
                   const std::function<std::string(std::string_view)>& escape) {
  std::string line;
  for (std::size_t i = 0; i < columns; ++i) {
    if (i > 0) line += separator;
    if (i < row.size()) line += escape(row[i].text);
  }
  return line;
}

bool IsNumber(std::string_view text) {
  double value = 0;
  return std::from_chars(text.data(), text.data() + text.size(), value).ptr == text.data() + text.size();
}

std::string EscapeCsv(std::string_view text) {
  std::string line = OneLine(text);
  if (IsNumber(line)) return line;
  // A spreadsheet runs a cell that starts like a formula, even a quoted one.
  if (Trim(line).find_first_of("=+-@") == 0) line.insert(line.begin(), '\'');
  std::string quoted = "\"";
  for (const char c : line) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

using Widths = std::vector<std::size_t>;
constexpr std::string_view kGap = "  ";

// The widths of as many columns as fit into `room`, each between its `least` and its `whole` width.
Widths FitWidths(Widths whole, Widths least, std::size_t room) {
  const auto total = [](const Widths& widths) {
    return std::reduce(widths.begin(), widths.end()) + kGap.size() * (widths.size() - 1);
  };
  if (whole.empty()) return whole;
  while (least.size() > 1 && total(least) > room) least.pop_back();
  whole.resize(least.size());
  for (std::size_t cap = std::min(room, std::ranges::max(whole)); cap > 0 && total(whole) > room; --cap) {
    for (std::size_t i = 0; i < whole.size(); ++i) whole[i] = std::clamp(cap, least[i], whole[i]);
  }
  return whole;
}

// A row's cells in the columns that have a width.
std::string SideBySide(const std::vector<Cell>& row, const std::vector<Column>& columns, const Widths& widths,
                       std::string_view indent) {
  std::vector<std::vector<std::string>> cells;
  std::size_t height = 1;
  for (std::size_t i = 0; i < std::min(row.size(), widths.size()); ++i) {
    height = std::max(height, cells.emplace_back(BreakLine(row[i].text, widths[i])).size());
  }
  std::string text;
  for (std::size_t line = 0; line < height; ++line) {
    text += indent;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string part = line < cells[i].size() ? cells[i][line] : "";
      const std::string padding(widths[i] - std::min(widths[i], DisplayWidth(part)), ' ');
      const std::string cell = part.empty() ? "" : Styled(part, row[i].style);
      text.append(columns[i].align == Align::kLeft ? cell + padding : padding + cell).append(kGap);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

// Its cells from the column `first` on, each with its heading.
std::string Below(const std::vector<Cell>& row, const std::vector<Column>& columns, std::size_t first,
                  std::string_view indent, std::size_t width) {
  std::vector<std::string> parts;
  for (std::size_t i = first; i < row.size(); ++i) {
    const std::string label =
        columns[i].heading.empty() ? "" : Styled(columns[i].heading + ':', Style::kDim) + ' ';
    if (!row[i].text.empty()) parts.push_back(label + Styled(row[i].text, row[i].style));
  }
  return parts.empty() ? "" : Fold(std::string(indent).append(kGap) + Join(parts, kGap), width) + '\n';
}

}  // namespace

std::string Table::Aligned(std::string_view indent, std::size_t width) const {
  constexpr std::size_t kNarrowestText = 20;
  std::vector<std::vector<Cell>> lines{Headings(columns)};
  lines.insert(lines.end(), rows.begin(), rows.end());
  Widths whole(columns.size());
  Widths least(columns.size());
  for (std::vector<Cell>& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      line[i].text = OneLine(line[i].text);
      whole[i] = std::max(whole[i], DisplayWidth(line[i].text));
      for (const std::string& part :
           BreakLine(line[i].text, columns[i].align == Align::kLeft ? kNarrowestText : kAnyWidth)) {
        least[i] = std::max(least[i], DisplayWidth(part));
      }
    }
  }
  const Widths widths = FitWidths(whole, least, width - indent.size());
  std::string text = SideBySide(lines[0], columns, widths, indent);
  for (const std::vector<Cell>& line : std::span(lines).subspan(1))
    text += SideBySide(line, columns, widths, indent) + Below(line, columns, widths.size(), indent, width);
  return text;
}

std::string Table::Markdown() const {
  const auto line = [this](const std::vector<Cell>& row) {
    return "| " + Joined(row, columns.size(), " | ", EscapeMarkdown) + " |\n";
  };
  std::string text = line(Headings(columns));
  for (const Column& column : columns) text += column.align == Align::kLeft ? "|---" : "|--:";
  text += "|\n";
  for (const std::vector<Cell>& row : rows) text += line(row);
  return text;
}

std::string Table::Csv() const {
  std::string text = Joined(Headings(columns), columns.size(), ",", EscapeCsv) + '\n';
  for (const std::vector<Cell>& row : rows) text += Joined(row, columns.size(), ",", EscapeCsv) + '\n';
  return text;
}

std::string EscapeMarkdown(std::string_view text) {
  constexpr std::string_view kMarkup = R"(\`*_[]<>|&~$#!@:)";
  std::string escaped;
  const std::string line = OneLine(text);
  for (std::size_t i = 0; i < line.size(); ++i) {
    const bool is_plain_colon = line[i] == ':' && line[i + 1] == ' ';  // it starts no emoji and no link
    if (kMarkup.find(line[i]) != std::string_view::npos && !is_plain_colon) escaped += '\\';
    escaped += line[i];
  }
  return escaped;
}

}  // namespace clgauge
