#pragma once

#include <string>

#include "analysis/program/diagnose_program.h"
#include "support/table.h"

// What `diagnose` prints and writes. `name` is the description's, with its point.
namespace clgauge::output {

// For a terminal, or as Markdown.
std::string DiagnosisText(const analysis::Diagnosis& diagnosis, const std::string& name, Format format,
                          bool with_experiments);

std::string DiagnosisJson(const analysis::Diagnosis& diagnosis);

// One HTML document with the source, its counts and the roofline. It has no script, and needs no other file.
std::string DiagnosisPage(const analysis::Diagnosis& diagnosis, const std::string& name);

// A line for each finding, as `file:line: warning: text [id]`. One without a line gets the first of `file`.
std::string DiagnosisWarnings(const analysis::Diagnosis& diagnosis, const std::string& file);

// The same for a program.
std::string DiagnosisText(const analysis::ProgramDiagnosis& program, const std::string& name, Format format,
                          bool with_experiments);
std::string DiagnosisJson(const analysis::ProgramDiagnosis& program);
std::string DiagnosisPage(const analysis::ProgramDiagnosis& program, const std::string& name);
std::string DiagnosisWarnings(const analysis::ProgramDiagnosis& program, const std::string& file);

}  // namespace clgauge::output
