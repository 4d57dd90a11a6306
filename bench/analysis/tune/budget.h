#pragma once

#include <cstddef>
#include <set>

#include "support/stopwatch.h"

namespace clgauge::analysis {

// Shares out the time of a search, so that enough always stays to confirm the winner. `pair_seconds` is one
// run of the original plus one of the best so far.
class Budget {
 public:
  explicit Budget(double seconds) : seconds_(seconds) {}

  // Of the original's first run, with the making of its inputs and wanted results.
  void NoteSetUp(double seconds) { set_up_seconds_ = seconds; }
  void NoteTry(double seconds) { tries_.insert(seconds); }

  std::size_t tries() const { return tries_.size(); }
  double SecondsSpent() const { return clock_.Seconds(); }
  double SecondsLeft() const { return seconds_ - SecondsSpent(); }

  // There is time to count one work-group in so many.
  std::size_t CountingStride(double kernel_seconds) const;
  bool HasTimeFor(std::size_t tries, double pair_seconds) const;

  // For one build or run. A candidate that hangs must leave time for the rest.
  double LongestWait(double pair_seconds) const;

  static std::size_t ConfirmingPairs(double pair_seconds);

 private:
  double SecondsOfTry() const;
  double SpareSeconds(double pair_seconds) const;

  Stopwatch clock_;
  double seconds_;
  double set_up_seconds_ = 0;
  std::multiset<double> tries_;  // the seconds that each took
};

}  // namespace clgauge::analysis
