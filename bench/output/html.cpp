#include "output/html.h"

#include <cstddef>
#include <map>

#include <fmt/format.h>

#include "support/embedded.h"
#include "support/text.h"

namespace clgauge {

const EmbeddedFiles& StaticPageFiles();

namespace output {
namespace {

using Kind = Passage::Kind;

std::string MarkupOf(const Passage& passage) {
  if (passage.kind == Kind::kParagraph || passage.kind == Kind::kLine)
    return Element("p", "", EscapeHtml(passage.text));
  if (passage.kind == Kind::kTable) return TableOf(passage.table);
  std::string lines;
  for (const std::string& line : Split(Trim(passage.text), '\n')) {
    std::string_view style;
    if (passage.kind == Kind::kDiff && line.starts_with('+')) style = "good";
    if (passage.kind == Kind::kDiff && line.starts_with('-')) style = "bad";
    lines += Element("span", style, EscapeHtml(line)) + '\n';
  }
  return Element("pre", "", lines);
}

}  // namespace

std::string Element(std::string_view tag, std::string_view classes, std::string_view markup) {
  return fmt::format("<{0}{1}>{2}</{0}>", tag, classes.empty() ? "" : fmt::format(R"( class="{}")", classes),
                     markup);
}

std::string Card(std::string_view heading, std::string_view markup) {
  return Element("section", "",
                 (heading.empty() ? "" : Element("h2", "", EscapeHtml(heading))) + std::string(markup)) +
         '\n';
}

std::string Cells(std::string_view tag, const std::vector<Column>& columns, const std::vector<Cell>& cells) {
  static const std::map<Style, std::string> classes{
      {Style::kDim, " dim"}, {Style::kGood, " good"}, {Style::kDoubtful, " doubtful"}, {Style::kBad, " bad"}};
  std::string markup;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const Cell cell = index < cells.size() ? cells[index] : Cell();
    const std::string style = classes.contains(cell.style) ? classes.at(cell.style) : "";
    markup += Element(tag, (columns[index].align == Align::kRight ? "number" : "text") + style,
                      EscapeHtml(tag == "th" ? columns[index].heading : cell.text));
  }
  return markup;
}

std::string TableOf(const Table& table) {
  std::string rows = Element("tr", "", Cells("th", table.columns, {}));
  for (const std::vector<Cell>& row : table.rows) rows += Element("tr", "", Cells("td", table.columns, row));
  return Element("div", "scrolls", Element("table", "", rows));
}

std::string CardOf(const Section& section) {
  std::string markup;
  for (const Passage& passage : section.passages) markup += MarkupOf(passage);
  return Card(section.heading, markup);
}

std::string Page(std::string_view title, std::string_view command, std::string_view body) {
  return fmt::format(fmt::runtime(StaticPageFiles().at("page.html")), fmt::arg("title", EscapeHtml(title)),
                     fmt::arg("command", command), fmt::arg("style", StaticPageFiles().at("page.css")),
                     fmt::arg("body", body));
}

}  // namespace output
}  // namespace clgauge
