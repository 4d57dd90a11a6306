#pragma once

#include <cstddef>

#include "execute/device_context.h"
#include "model/workload.h"

namespace clgauge {

// The problem's checks, or without any, those that want what its original gives. They name buffers as the
// description does. Empty if it has neither.
Oracle OracleOf(const WorkloadProblem& problem, DeviceContext& context);

// Host memory that this takes.
std::size_t OracleBytes(const WorkloadProblem& problem);

}  // namespace clgauge
