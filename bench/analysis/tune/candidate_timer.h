#pragma once

#include <cstddef>

#include "analysis/experiments/timing.h"
#include "analysis/experiments/watchdog_guard.h"
#include "runner/client.h"

namespace clgauge::analysis {

// Times candidates, each verified by the workload's own checks.
class CandidateTimer {
 public:
  // All must outlive it. `measured` is of the original.
  CandidateTimer(Worker& worker, source::FrontEnd& front_end, const Workload& original,
                 const Measurement& measured);

  // Its gain over the best so far. Screening settles that if it is large, or below `lost`; paired runs settle
  // the rest, and time the best anew.
  ValueOrError<Gain> Compare(const Workload& best, double best_seconds, const Workload& candidate,
                             double lost);

  // From paired runs alone.
  ValueOrError<Gain> Measure(const Workload& before, const Workload& after, std::size_t pairs);

 private:
  TakeSamples sample_;
  WatchdogGuard guard_;
};

}  // namespace clgauge::analysis
