#pragma once

#include <optional>
#include <vector>

#include "analysis/diagnose/roofline.h"
#include "analysis/experiments/timing.h"
#include "counts/counts.h"
#include "model/device.h"

// What keeps a kernel from being faster, whether or not it has a cause of slowness.
namespace clgauge::analysis {

// The ceiling that a kernel comes nearest to.
struct Limit {
  enum class Kind { kMemory, kCache, kArithmetic, kLocalMemory, kLaunch };

  Kind nearest = Kind::kMemory;
  double share = 0;  // of the kernel's time, what that part of the device needs at least

  // If not, the kernel waits on latencies, or on instructions that no ceiling counts.
  bool binds() const { return share >= 0.5; }
  double MostGain() const { return 1 / share; }  // without doing less of the work
};

// The least time that each part of the device needs for a kernel's counts. What is not known is 0.
struct Floors {
  double memory = 0;
  double cache = 0;
  double arithmetic = 0;
  double local_memory = 0;
  double launch = 0;
};

Limit NearestOf(const Floors& floors, double seconds);

// Times the kernels of limits.cl where the roofs do not tell.
Floors MeasureFloors(const TakeSamples& sample, const Device& device, const Roofs& roofs,
                     const KernelCounts& counts, std::size_t launches, bool fits_in_cache);

Load LoadOf(const KernelCounts& counts);

}  // namespace clgauge::analysis
