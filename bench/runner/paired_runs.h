#pragma once

#include <vector>

#include "measure/sampler.h"
#include "runner/protocol.h"
#include "runner/row_listener.h"

namespace clgauge {

// Holds all measurands prepared, and times them in turn, so that a change in the machine's speed meets all
// alike.
void RunPaired(SamplingContext& context, const std::vector<Measurand>& measurands, const Rounds& rounds,
               const RowListener& listener);

}  // namespace clgauge
