#pragma once

#include <string>

#include "analysis/diagnose/diagnosis.h"
#include "support/table.h"

// What `diagnose` prints and writes. `name` is the description's, with its point.
namespace clgauge::output {

// For a terminal, or as Markdown.
std::string DiagnosisText(const analysis::Diagnosis& diagnosis, const std::string& name, Format format,
                          bool with_experiments);

std::string DiagnosisJson(const analysis::Diagnosis& diagnosis);

// One HTML document with the source, its counts and the roofline. It has no script, and needs no other file.
std::string DiagnosisPage(const analysis::Diagnosis& diagnosis, const std::string& name);

}  // namespace clgauge::output
