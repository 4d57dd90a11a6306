#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "support/table.h"
#include "tracking/comparison.h"

// A comparison as `compare`, `ab` and `bisect` print it.
namespace clgauge::cli {

struct Presentation {
  Format format = Format::kTable;
  bool all_rows = false;  // else a table of many rows keeps to those that matter
  std::string settle;     // the command that would settle RowsToSettle(); empty if there is none
};

Option AllRowsOption(Presentation* presentation);

// The few unsure rows that look worst, and that more measuring would help.
std::vector<std::string> RowsToSettle(const tracking::Comparison& comparison);

// A key of a row's setup in plain words, as "kernel source".
std::string SetupName(std::string key);

std::string ShellCommand(const std::vector<std::string>& words);

// "Regression: 1 slower, 3 unsure, 246 same (threshold 5%)"
std::string Summary(const tracking::Comparison& comparison);

std::string ComparisonText(const tracking::Comparison& comparison, const Presentation& presentation);

}  // namespace clgauge::cli
