#include "support/table.h"

#include <algorithm>
#include <charconv>
#include <functional>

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

}  // namespace

std::string Table::Aligned(std::string_view indent) const {
  std::vector<std::vector<Cell>> lines{Headings(columns)};
  lines.insert(lines.end(), rows.begin(), rows.end());
  std::vector<std::size_t> widths(columns.size());
  for (std::vector<Cell>& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      line[i].text = OneLine(line[i].text);
      widths[i] = std::max(widths[i], DisplayWidth(line[i].text));
    }
  }
  std::string text;
  for (const std::vector<Cell>& line : lines) {
    text += indent;
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths[i] - DisplayWidth(line[i].text), ' ');
      const std::string cell = line[i].text.empty() ? "" : Styled(line[i].text, line[i].style);
      text += columns[i].align == Align::kLeft ? cell + padding : padding + cell;
      text += "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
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
  for (const char c : OneLine(text)) {
    if (kMarkup.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace clgauge
