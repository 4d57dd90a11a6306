#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "analysis/experiments/timing.h"
#include "model/measurement.h"
#include "model/workload.h"
#include "source/client.h"

namespace clgauge::analysis {

// Measures one workload. Where several kernels are timed it never gives up, since one run does not tell them
// apart.
Measurement MeasureKernels(const TakeSamples& sample, const Workload& workload, Rounds rounds);

// The time of each kernel with a timed launch, the slowest first. The measurement must have succeeded, and
// not have been given up.
std::vector<KernelTime> KernelTimesOf(const Workload& workload, const Measurement& measurement);

// Keeps experiments from making a short launch so long that a GPU's watchdog resets the device. Where a
// launch is long enough for that to happen, an experiment first runs on a few of its work-groups.
class WatchdogGuard {
 public:
  // The front end and the original must outlive the guard. `measured` is of the original.
  WatchdogGuard(const Device& device, TakeSamples sample, source::FrontEnd& front_end,
                const Workload& original, const Measurement& measured);

  // Throws Unsupported if a launch of the changed workload may be too long.
  void RequireShort(const Workload& changed);

 private:
  struct LongKernel {
    double launch_seconds = 0;
    std::size_t every = 1;  // one group in so many is safe to run
  };

  std::map<std::string, double> TimePart(Workload workload);

  TakeSamples sample_;
  source::FrontEnd* front_end_;
  const Workload* original_;
  std::map<std::string, LongKernel> long_kernels_;
  std::map<std::string, double> original_part_;  // the seconds of each kernel, once they are needed
};

}  // namespace clgauge::analysis
