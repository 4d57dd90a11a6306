#pragma once

#include "layer/format/log.h"

namespace clgauge::profile {

using layer::Activity;
using layer::Nanoseconds;
using layer::Operation;
using layer::Tally;
using layer::Timeline;

// A run's wall time, in seconds. Each moment counts once, for the first of these that applies.
struct TimeSplit {
  double start_up = 0;  // drivers, contexts and queues are being set up or shut down
  double builds = 0;
  double kernels = 0;
  double transfers = 0;
  double profiler = 0;     // the layer is hashing or capturing
  double unexplained = 0;  // the device may be at work, on commands that were not timed or not seen to end
  double waiting = 0;      // the host is in another OpenCL call, and the device is idle
  double host = 0;         // the host is outside OpenCL, and the device is idle
};

TimeSplit SplitTime(const Timeline& timeline, Nanoseconds wall);

inline double Seconds(Nanoseconds time) { return 1e-9 * static_cast<double>(time); }

}  // namespace clgauge::profile
