#pragma once

#include "execute/device_context.h"
#include "model/case.h"
#include "model/workload.h"

namespace clgauge {

// Fills and computes nothing yet. Workloads with equal problems may share their inputs and their checks.
// The context must outlive the case, whose oracle runs the references in it.
Case CaseOf(const Workload& workload, DeviceContext& context);

}  // namespace clgauge
