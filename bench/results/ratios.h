#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/document.h"

// Ratios are computed from the rows alone, so neither a filter nor the rows' order can break them.
namespace clgauge::results {

// A ceiling, by a name such as "device_copy", in bytes or operations a second.
std::optional<double> Ceiling(const Fields& context, std::string_view name);

// Raises the ceiling that this row measures, if any, to the row's rate.
void NoteCeiling(Fields& context, const Row& row);

// Gives each row that can have them its ceiling_fraction and speedup_vs_tbb.
void AddRatios(Document& document);

// The ceiling that leaves a row the least room, and the share of it that the row reaches.
struct Bound {
  std::string ceiling;
  double fraction = 0;
};

// Nothing unless all of the row's ceilings are known, since a missing one may be the tightest.
std::optional<Bound> TightestBound(const Fields& context, const Row& row);

// One row for each name, in order: a failure if there is one, else the repetition of median time.
std::vector<Row> TypicalRows(const std::vector<Row>& rows);

// The rate that says most about a row, and that as "4.23 TB/s".
std::optional<double> ShownRate(const Fields& row);
std::string ShownRateText(const Fields& row);

}  // namespace clgauge::results
