#pragma once

#include "harness/plan.h"
#include "harness/workbench.h"

namespace clgauge {

// Runs the row at smaller sizes, and throws Unsupported if they foretell a launch that a GPU's watchdog may
// kill, or a row that will outlast the time-out. A CPU has no watchdog, so its default points go untried.
void RequireShortEnough(Workbench& workbench, const PlannedRow& row, const Method& method,
                        double timeout_seconds);

}  // namespace clgauge
