#pragma once

#include <cstddef>
#include <map>
#include <optional>

#include "analysis/gain.h"
#include "analysis/launch_guard.h"
#include "runner/client.h"

namespace clgauge::analysis {

// A candidate against the best so far.
struct Duel {
  double seconds = 0;
  double best_seconds = 0;  // anew, if the two ran in pairs

  double Speedup() const { return best_seconds / seconds; }
};

// Verifies and times candidates, and counts those that fail.
class Referee {
 public:
  // All must outlive it. `measured` is of the original.
  Referee(Worker& worker, source::FrontEnd& front_end, const Workload& original, const Measurement& measured);

  // A glance settles it if the candidate's speedup is large, or below `lost`; paired runs settle the rest.
  // Nothing if it fails.
  std::optional<Duel> Compare(const Workload& best, double best_seconds, const Workload& candidate,
                              double lost);

  // From paired runs alone. Nothing if either fails.
  std::optional<Gain> Measure(const Workload& before, const Workload& after, std::size_t pairs);

  bool HasRandomFills() const;

  // Whether the candidate gives what the original gives when the random fills are drawn anew.
  bool AgreesOnOtherSeed(const Workload& candidate);

  void CountFailure(RowError::Kind kind) { ++failures_[kind]; }
  const std::map<RowError::Kind, std::size_t>& failures() const { return failures_; }

 private:
  Worker* worker_;
  const Workload* original_;
  LaunchGuard guard_;
  std::map<RowError::Kind, std::size_t> failures_;
};

}  // namespace clgauge::analysis
