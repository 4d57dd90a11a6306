#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "results/document.h"
#include "tracking/compare/comparison.h"
#include "tracking/history/history.h"
#include "tracking/settings/settings.h"

namespace clgauge::report {

struct ShownRun {
  std::filesystem::path file;
  results::Document document;
  std::size_t machine = 0;                         // the first of the runs from its kind of machine
  std::optional<tracking::Comparison> comparison;  // with that one, if it is another and they share a row
};

// The runs and histories hold no host name and no local folder.
struct Contents {
  tracking::Project project;
  std::vector<ShownRun> runs;  // in full, side by side
  std::vector<tracking::History> histories;
  std::vector<std::string> left_out;  // for each file of a folder that could not be used, its name and why
  std::vector<std::filesystem::path> inputs;  // every file that was read
};

// A file is shown in full. A folder gives the history of each series in it, and the latest run of each
// series that no file stands for. So do more files than fit side by side. Throws UsageError for a named file
// that cannot be used, and if there is nothing to show.
Contents Gather(const std::vector<std::filesystem::path>& paths, const tracking::Project& project);

}  // namespace clgauge::report
