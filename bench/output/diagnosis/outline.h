#pragma once

#include <string>
#include <vector>

#include "analysis/diagnose/diagnosis.h"
#include "output/sections.h"

// A diagnosis in words, the answer first, before it is laid out for a terminal, as Markdown or as a page.
namespace clgauge::output {

enum class Detail {
  kBrief,        // long diffs are cut short
  kExperiments,  // likewise, and with the table of experiments
  kAll,
};

std::vector<Section> Outline(const analysis::Diagnosis& diagnosis, const std::string& name, Detail detail);

// A finding as one paragraph.
std::string FindingText(const analysis::Finding& finding);

// The lines of one of the user's files, without their ends or a byte order mark.
std::vector<std::string> SourceLines(const analysis::Diagnosis& diagnosis, const std::string& file);

}  // namespace clgauge::output
