#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "results/document.h"
#include "support/json_writer.h"

namespace clgauge::results {

// Strict JSON in Google Benchmark's schema. ParseDocument() reads it back whole.
std::string ToJson(const Document& document, JsonWriter::Layout layout = JsonWriter::Layout::kIndented);

// How the text ends for a document with rows and without findings; and what, in place of that, adds these
// rows.
inline constexpr std::string_view kJsonEnd = "\n  ]\n}\n";
std::string JsonEndWith(const std::vector<Row>& rows);

// Google Benchmark's columns, then one for each other field that any row has.
std::string ToCsv(const Document& document);

// Its columns for these rows and others that have the `known` ones; and its lines for some rows.
std::vector<std::string> CsvColumns(const std::vector<Row>& rows, const std::vector<std::string>& known = {});
std::string CsvLines(const std::vector<Row>& rows, const std::vector<std::string>& columns);

}  // namespace clgauge::results
