#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tracking/compare/comparison.h"
#include "tracking/history/history.h"
#include "tracking/store/record.h"

// The words for tracking's findings, which the terminal, JSON and the page share.
namespace clgauge::output {

std::string_view NameOf(tracking::Verdict verdict);
std::string_view NameOf(tracking::ShiftStatus status);

// Why the row has its verdict. Empty where the interval says it all.
std::string ReasonOf(const tracking::RowComparison& row);

// A key of a row's setup in plain words, as "kernel source".
std::string SetupName(std::string key);

// A time with its unit, or a counter's own value.
std::string FormatCost(const tracking::Metric& metric, double cost);

// Whether a ratio is that of a counter which is zero on one side, and so says nothing but its direction.
bool IsAgainstZero(double ratio);

// "+21%", "-8.0%", and from twice on "3.50× slower"
std::string DescribeRatio(double ratio);

// "80 runs of 12 rows: 1 regression still stands."
std::string Summarise(const tracking::History& history);

// "10.0× slower in the last 2 runs"
std::string DescribeSuspect(const tracking::Suspect& suspect);

// "18 recorded, 2 did not build"
std::string Summarise(const tracking::RecordTally& tally);

// The commit, as "1a2b3c4 Tile the transpose", or else the range in which the change lies.
std::string DescribePlace(const tracking::Series& series, const tracking::Place& place);

// Its changes, without those that another series reports.
std::vector<const tracking::Shift*> ReportedChanges(const tracking::ChangePoint& point);

// What else changed in the context, and which other machines saw the change.
std::vector<std::string> Notes(const tracking::ChangePoint& point);

// "most rows (250, of which 100 have not come back)"
std::string DescribeMostRows(const tracking::Shift& change);

}  // namespace clgauge::output
