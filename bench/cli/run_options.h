#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "output/run_file.h"
#include "runner/supervisor.h"

namespace clgauge::cli {

inline constexpr std::string_view kAllDevices = "all";

struct RunOptions {
  // They point into this object.
  std::vector<Option> Options();

  // With what the flags below add to it.
  Job WholeJob() const;

  Job job;
  std::vector<std::string> descriptions;
  bool no_ceilings = false;
  bool dry_run = false;
  bool lists_rows = false;
  bool prints_findings = false;

  std::filesystem::path file;
  RunFormat file_format = RunFormat::kJson;
  RunFormat display_format = RunFormat::kConsole;
  DocumentOptions document;
  bool displays_aggregates_only = false;
  bool counters_tabular = false;  // they always are
};

// For every subcommand that starts a worker.
Option DeviceOption(std::string* selector);
Option NoCeilingsOption(bool* no_ceilings);

}  // namespace clgauge::cli
