#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/command.h"
#include "model/selection.h"
#include "runner/benchmarks.h"

namespace clgauge::cli {

inline constexpr std::string_view kAllDevices = "all";

// Makes a worker stop once it has sent its plan.
inline constexpr const char* kPlanOnlyOption = "--plan-only";

// What to measure, and how. A run parses these, and passes them on to its workers.
struct RunOptions {
  std::string device;
  Selection selection;
  std::filesystem::path kernel_dir;
  std::filesystem::path kernel;   // a user's description
  bool runs_experiments = false;  // on that kernel, for `diagnose`
  double timeout_seconds = 60;
  bool no_ceilings = false;
  std::string min_time = "0.1";
  std::string warm_up_time = "0";
  int repetitions = 1;
  bool interleave = false;
  bool dry_run = false;
  std::string perf_counters;
  std::string verbosity = "0";

  // They point into this object.
  std::vector<Option> Options();

  // The command for a worker with the same options.
  std::vector<std::string> WorkerCommand() const;

  Duration ParsedDuration() const;  // throws UsageError
  std::vector<std::string> BenchmarkFlags() const;
};

}  // namespace clgauge::cli
