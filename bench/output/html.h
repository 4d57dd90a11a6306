#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "output/sections.h"

// The parts of a page without scripts. `markup` and `body` go in as they are; all else is escaped.
namespace clgauge::output {

std::string Element(std::string_view tag, std::string_view classes, std::string_view markup);
std::string Card(std::string_view heading, std::string_view markup);
std::string CardOf(const Section& section);
std::string TableOf(const Table& table);

// One for each column: its heading if the tag is "th", and else its cell.
std::string Cells(std::string_view tag, const std::vector<Column>& columns, const std::vector<Cell>& cells);

// A whole document, which needs no other file. `command` is the subcommand that wrote it.
std::string Page(std::string_view title, std::string_view command, std::string_view body);

}  // namespace clgauge::output
