#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "results/document.h"

// The supervisor never calls OpenCL. It starts a worker, gathers its rows and keeps the time; after a crash
// or a hang it fails that one row, and starts another worker on the rest.
namespace clgauge::run {

// A worker's option: a file with the names of the rows and ceilings that it is to leave out, one to a line.
inline constexpr const char* kFinishedOption = "--finished";

struct Job {
  std::vector<std::string> worker;  // the command that starts one
  double timeout_seconds = 60;      // for each repetition of a row
  double allowance_seconds = 0;     // on top of that, for the measuring that was asked for
  int processes = 1;                // how often to run all of the rows
  bool minds_other_load = true;     // whether to warn of it
};

struct Progress {
  int process = 0;
  std::size_t finished_rows = 0;  // in this process
  std::size_t planned_rows = 0;
  std::string current;  // a row's name, or a ceiling's
};

struct Observer {
  std::function<void(const results::Document& plan)> planned;  // once, before any row runs
  std::function<void(const Progress& progress)> began;
  // After each row, with the run so far: in the plan's order, with its ratios, and marked incomplete.
  std::function<void(const results::Document& so_far)> advanced;
};

// Throws UsageError if a worker refuses the job or cannot plan it, and Interrupted after Ctrl-C.
results::Document Supervise(const Job& job, const Observer& observer = {});

// The indices that a worker sends when its device is "all".
std::vector<std::string> AskForDevices(const Job& job);

}  // namespace clgauge::run
