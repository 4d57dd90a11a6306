#pragma once

#include <string>
#include <vector>

#include "analysis/diagnose/diagnosis.h"
#include "support/table.h"

namespace clgauge::output {

std::string PlaceText(const source::Line& line);  // "blur.cl:12"

// A line's counts. A cell is empty where the line has nothing of its kind.
std::vector<Column> CountColumns();
std::vector<Cell> CountCells(const analysis::LineCounts& line);

// The few lines of a kernel that make most steps.
Table BusiestLines(const analysis::KernelCounts& counts);

Table KernelTable(const analysis::Diagnosis& diagnosis);
Table ExperimentTable(const analysis::Diagnosis& diagnosis);

}  // namespace clgauge::output
