#pragma once

#include <string>
#include <vector>

#include "analysis/program/diagnose_program.h"
#include "output/sections.h"

// A diagnosis in words, the answer first, before it is laid out for a terminal, as Markdown or as a page.
namespace clgauge::output {

enum class Detail {
  kBrief,        // long diffs are cut short
  kExperiments,  // likewise, and with the table of experiments
  kAll,
};

std::vector<Section> Outline(const analysis::Diagnosis& diagnosis, const std::string& name, Detail detail);

// What stands before the outlines of a program's kernels.
std::vector<Section> ProgramOutline(const analysis::ProgramDiagnosis& program, const std::string& name);
std::string LaunchName(const analysis::DiagnosedKernel& kernel);  // "A launch of blur"
std::string WhyNotDiagnosed(const analysis::DiagnosedKernel& kernel);
std::vector<profile::Bottleneck> ProfileFindings(const analysis::ProgramDiagnosis& program);

// The largest that has a figure and is in a kernel. Null if there is none.
const analysis::Finding* Costliest(const analysis::Diagnosis& diagnosis);

std::string CostText(const analysis::Finding& finding);  // "6.00× as fast once cured"
std::string_view IdOf(analysis::Limit::Kind kind);       // "local_memory"
std::string_view IdOf(const analysis::Limit& limit);     // also "latency"

// A finding as one paragraph.
std::string FindingText(const analysis::Finding& finding);

// The lines of one of the user's files, without their ends or a byte order mark.
std::vector<std::string> SourceLines(const analysis::Diagnosis& diagnosis, const std::string& file);

}  // namespace clgauge::output
