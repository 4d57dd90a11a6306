#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/selection.h"
#include "results/document.h"

namespace clgauge {

// The row fields that say which ceilings bound a case, and which one it measures.
results::Fields CeilingFields(const Case& described, const Device& device);

// The names of the ceilings that these rows are held against.
std::set<std::string> NeededCeilings(const std::vector<PlannedRow>& rows, const Device& device);

// For each ceiling, the default `tuned` or `tbb` row of these families that measures it.
std::map<std::string, PlannedRow> CeilingProbes(const std::vector<Family>& families, const Device& device);

}  // namespace clgauge
