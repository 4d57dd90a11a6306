#pragma once

#include <string>
#include <vector>

#include "tracking/compare/comparison.h"
#include "tracking/compare/sides.h"
#include "tracking/history/history.h"
#include "tracking/settings/settings.h"

// The commands that the output suggests. Each runs as it stands in the current folder; where no such command
// can be given, the result is empty.
namespace clgauge::output {

// The few unsure rows that look worst, and that more measuring would help.
std::vector<const tracking::RowComparison*> RowsToSettle(const tracking::Comparison& comparison);

// An `ab` of whatever gave these stored results, on those rows.
std::string AbCommand(const tracking::Comparison& comparison, const tracking::Sides& sides,
                      const tracking::Project& project);

// The `ab` or `bisect` that has just run, with more time and on those rows.
std::string LongerCommand(std::vector<std::string> subcommand_and_sides,
                          const tracking::Comparison& comparison, const tracking::Project& project);

// The `bisect` that would name the commit behind a change point's standing slowdowns.
std::string BisectCommand(const tracking::History& history, const tracking::ChangePoint& point,
                          const tracking::Project& project);

// The `bisect` between two commits, on this row.
std::string BisectCommand(const std::string& good, const std::string& bad, const std::string& benchmark,
                          const tracking::Project& project);

}  // namespace clgauge::output
