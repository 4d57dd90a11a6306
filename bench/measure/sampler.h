#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "execute/prepared_case.h"
#include "model/selection.h"

namespace clgauge {

namespace opencl {
class SpinKernel;
}

// The wall time allowed for timing this many seconds. Resets and launches can take far longer than a kernel.
constexpr double WallSecondsFor(double timed_seconds) { return 2 * timed_seconds; }

// Measures one row at a time, and holds one problem in memory at a time. Members throw what Attempt() takes.
class Sampler {
 public:
  // `first_use_command`, followed by a row's name, starts a process that calls SendFirstUse() for that row.
  Sampler(DeviceContext& context, double timeout_seconds, std::vector<std::string> first_use_command);
  ~Sampler();

  // Checks the limits, prepares the row, runs it once and verifies that run.
  void Open(const PlannedRow& row);

  // Adds iterations to the open row's repetition until it has that many, or they have lasted that long, or
  // WallSecondsFor() that has passed; but it gets at least one. Returns the repetition so far.
  results::Row Extend(std::size_t iterations, double enough_seconds);

  // Starts another repetition.
  void Restart();

  // Verifies the last iteration, and returns the fields that hold for all of the row's repetitions.
  results::Fields Close();

  // Closes without verifying, after a mishap.
  void Abandon();

  const PlannedRow* open_row() const;

  // Why timings so far may be off, going by the device's clocks. Each reason is given once.
  std::vector<std::string> TakeDoubts();

  // Looks whether the device still runs as fast as when it was first used.
  void CheckForDrift();

 private:
  struct OpenRow;

  Instance& InstanceFor(const PlannedRow& row, const Problem& problem);
  bool TrustsEvents();

  DeviceContext& context_;
  double timeout_seconds_;
  std::vector<std::string> first_use_command_;
  std::string instance_name_;
  std::optional<Instance> instance_;
  std::unique_ptr<OpenRow> open_;
  std::unique_ptr<opencl::SpinKernel> spin_;
  bool trusts_events_ = false;
  double first_spin_seconds_ = 0;
  std::vector<std::string> doubts_;
};

}  // namespace clgauge
