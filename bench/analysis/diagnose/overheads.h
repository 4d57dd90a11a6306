#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "analysis/experiments/trials.h"

// What a program pays around its kernels: launches, the build and transfers.
namespace clgauge::analysis {

inline constexpr std::size_t kBatchSize = 32;

// One use in a new process, from the context to the download.
struct WholeUse {
  double seconds = 0;
  double build_seconds = 0;
  double transfer_seconds = 0;
};

struct Overheads {
  double launch_overhead_seconds = 0;  // what enqueueing and waiting add to the device's time
  bool is_launch_bound = false;        // that is more than the average launch takes
  bool is_negligible = false;          // and more than all of them take
  std::optional<double> batch_gain;    // by the wall clock, with kBatchSize uses for each wait
  std::optional<WholeUse> first_use;   // with a source that no cache has seen
  std::optional<WholeUse> second_use;  // with whatever the driver keeps by itself
  std::optional<WholeUse> cached_use;  // from a binary that the program has kept
};

// These add what they try to `trials`. The first measures the launches, and the second the builds and
// transfers, as far as the budget goes.
Overheads MeasureOverheads(const Workload& as_written, const Measurement& measured,
                           const TrialSettings& settings, std::vector<Trial>& trials);
void MeasureWholeUses(const Workload& as_written, const Measurement& measured, const TrialSettings& settings,
                      Overheads& found, std::vector<Trial>& trials);

}  // namespace clgauge::analysis
