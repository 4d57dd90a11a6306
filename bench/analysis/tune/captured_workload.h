#pragma once

#include "model/workload.h"
#include "source/client.h"

namespace clgauge::analysis {

// Adds the launches of a capture to those of another from the same program, each with buffers of its own.
void AppendLaunches(Workload more, Workload& workload);

// A launch that repeats an earlier one finds its result in place, and a kernel that does nothing would pass.
// This poisons the buffers whose contents the kernel never reads.
void PoisonOutputs(source::FrontEnd& front_end, Workload& workload);

// Gives the buffers of floats other contents, and tells if there are any. Integers stay: they may be indices.
bool FillFloats(const std::string& expression, Workload& workload);

}  // namespace clgauge::analysis
