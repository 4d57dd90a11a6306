#pragma once

#include <string>

#include "results/document.h"
#include "support/json_writer.h"

namespace clgauge::results {

// Strict JSON in Google Benchmark's schema. ParseDocument() reads it back whole.
std::string ToJson(const Document& document, JsonWriter::Layout layout = JsonWriter::Layout::kIndented);

// Google Benchmark's columns, then one for each other field that any row has.
std::string ToCsv(const Document& document);

}  // namespace clgauge::results
