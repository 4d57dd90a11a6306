#pragma once

#include <vector>

#include "harness/case.h"
#include "harness/trial.h"
#include "results/document.h"

namespace clgauge {

// The mean of the middle half. Interruptions hardly move it, and unlike the median it is finer than a
// coarse timer's tick.
double InterquartileMean(std::vector<double> values);

// One repetition from its iterations: its time, rates, phases and spread. It is timed by events where
// there are any and they can be believed, and else by the wall clock.
results::Row Summarize(const std::vector<Timing>& iterations, const Work& work, bool trust_events);

}  // namespace clgauge
