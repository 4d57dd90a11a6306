#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <vector>

#include "model/run.h"
#include "model/selection.h"
#include "runner/protocol.h"

// The supervisor never calls OpenCL. It plans the rows, hands them to a worker, and gathers a run.
namespace clgauge {

struct Job {
  WorkerSettings worker;
  Selection selection;
  std::vector<std::filesystem::path> descriptions;  // none: the suite
  int processes = 1;                                // how often to run all of the rows, each in a new worker
  bool measures_ceilings = true;
};

struct Observer {
  // Once, before any row runs, with the files that the run reads.
  std::function<void(const std::vector<std::filesystem::path>& inputs)> planned;
  std::function<void(std::size_t row)> began;
  std::function<void(std::size_t row)> ended;  // it has one more measurement
};

// Both throw UsageError for a job that cannot be done, and Interrupted after Ctrl-C.
std::vector<RowId> ListRows(const Job& job, const std::vector<Family>& suite);
void Supervise(const Job& job, const std::vector<Family>& suite, Run& run, const Observer& observer);

}  // namespace clgauge
