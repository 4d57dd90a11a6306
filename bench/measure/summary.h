#pragma once

#include <vector>

#include "execute/prepared_case.h"
#include "model/case.h"
#include "results/document.h"

namespace clgauge {

// One repetition from its iterations: its time, rates, phases and spread. It is timed by events where
// there are any and they can be believed, and else by the wall clock.
results::Row Summarize(const std::vector<Timing>& iterations, const Work& work, bool trust_events);

}  // namespace clgauge
