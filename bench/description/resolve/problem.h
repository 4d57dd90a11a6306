#pragma once

#include "description/description.h"
#include "execute/device_context.h"
#include "model/workload.h"

namespace clgauge {

// The buffers that this variant and the references take, the checks, and the work. Throws as Resolve() does.
WorkloadProblem ResolveProblem(const Description& description, const Point& at, const VariantEntry& variant,
                               DeviceContext& context);

}  // namespace clgauge
