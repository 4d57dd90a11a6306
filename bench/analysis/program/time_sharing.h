#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "analysis/experiments/trials.h"
#include "analysis/program/costly_kernels.h"
#include "runner/protocol.h"

namespace clgauge::analysis {

// What the work on one kernel, or on all, may use.
struct Allowance {
  WorkerSettings worker;
  double seconds = 0;
  Progress progress;
  std::size_t sharers = 1;  // of the host's cores
};

// Takes the index of a kernel. Returns whether to go on to the next.
using KernelWork = std::function<bool(std::size_t kernel, const Allowance&)>;

// Works on the kernels that were captured, the costliest first, until less than half of `shortest_seconds` is
// left. Most of that time goes to the compiler. So where a GPU leaves cores idle, it works on several kernels
// at once, each in a thread, and their runs take turns on the device.
void ShareTime(const std::vector<CostlyKernel>& kernels, const Allowance& whole, double shortest_seconds,
               const KernelWork& work);

}  // namespace clgauge::analysis
