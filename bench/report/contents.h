#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "results/document.h"
#include "tracking/history.h"

namespace clgauge::report {

struct ShownRun {
  std::filesystem::path file;
  results::Document document;
};

struct Contents {
  std::vector<ShownRun> runs;  // in full, side by side
  std::vector<tracking::History> histories;
  std::vector<std::string> left_out;  // for each file of a folder that could not be used, its name and why
};

// A file is shown in full. A folder gives the history of each series in it, and the latest run of each
// series that no file stands for. So do more files than fit side by side. Throws UsageError for a named file
// that cannot be used, and if there is nothing to show.
Contents Gather(const std::vector<std::filesystem::path>& paths, double threshold);

}  // namespace clgauge::report
