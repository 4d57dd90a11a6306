#pragma once

#include <vector>

#include "model/selection.h"
#include "runner/client.h"

namespace clgauge {

// Compiles for the suite's rows on all cores, before any is timed. A driver compiles one program at a time in
// a process, so `worker` shares the families with further ones, which leave their work in the driver's cache.
// Whatever fails here is left for its row to meet and report.
void PrecompileAll(const std::vector<PlannedRow>& rows, Worker& worker, const WorkerSettings& settings);

}  // namespace clgauge
