#pragma once

#include <string>
#include <vector>

#include "analysis/diagnose/diagnosis.h"
#include "support/table.h"

namespace clgauge::output {

std::string PlaceText(const analysis::Diagnosis& diagnosis, const source::Line& line);  // "gpu/blur.cl:12"

// A line's counts. A cell is empty where the line has nothing of its kind. A CPU has no lanes and no banks.
std::vector<Column> CountColumns(const Device& device);
std::vector<Cell> CountCells(const Device& device, const analysis::LineCounts& line);

// The few lines of a kernel that make most steps.
Table BusiestLines(const analysis::Diagnosis& diagnosis, const analysis::KernelCounts& counts);

Table KernelTable(const analysis::Diagnosis& diagnosis);
Table ExperimentTable(const analysis::Diagnosis& diagnosis);

}  // namespace clgauge::output
