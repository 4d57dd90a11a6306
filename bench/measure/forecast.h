#pragma once

#include <vector>

#include "execute/device_context.h"
#include "model/selection.h"

namespace clgauge {

// Runs the row at smaller sizes, and throws Unsupported if they foretell a launch that a GPU's watchdog may
// kill, or an iteration that will outlast the time-out. A CPU has no watchdog, so its default points go
// untried. `device` is the one to describe the row for.
void RequireShortEnough(DeviceContext& context, const PlannedRow& row, const Device& device, bool is_on_host,
                        double timeout_seconds);

// The smaller rows that such a forecast runs first. Most need no others.
std::vector<PlannedRow> FirstRehearsals(const PlannedRow& row);

}  // namespace clgauge
