#pragma once

#include <vector>

#include "execute/timing.h"
#include "model/measurement.h"

namespace clgauge {

// One repetition from its iterations. It is timed by events where there are any and they can be believed,
// and else by the wall clock.
Repetition Summarize(const std::vector<Timing>& iterations, bool trusts_events);

// Each timed kernel's time in one iteration, from some iterations that were run step by step.
std::vector<KernelTime> SummarizeKernels(const std::vector<std::vector<StepTiming>>& iterations,
                                         bool trusts_events);

}  // namespace clgauge
