#pragma once

#include <string>
#include <vector>

#include "output/sections.h"
#include "tracking/compare/comparison.h"

// A comparison as `compare`, `ab` and `bisect` print it.
namespace clgauge::output {

struct Presentation {
  Format format = Format::kTable;
  bool all_rows = false;  // else a table of many rows keeps to those that matter
};

// `settle` is the command that would settle RowsToSettle(), or empty.
std::vector<Section> ComparisonSections(const tracking::Comparison& comparison, bool all_rows,
                                        const std::string& settle);
std::string ComparisonText(const tracking::Comparison& comparison, const Presentation& presentation,
                           const std::string& settle);

}  // namespace clgauge::output
