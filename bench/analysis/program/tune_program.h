#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/program/costly_kernels.h"
#include "analysis/tune/tune.h"

namespace clgauge::analysis {

// To profile, to capture and to check; then in pairs, and in more pairs if a kernel is dropped.
inline constexpr std::size_t kMostRuns = 13;

// What became of one costly kernel.
struct KernelOutcome : CostlyKernel {
  enum class Status {
    kTuned,
    kNotCaptured,
    kNoTime,
    kLeftAlone,  // it cannot be replayed, or no other kernel may stand in for it
    kNoGain,
    kVaries,  // the original's own results do, by more than rounding
    kDiffers,
    kUnchecked,  // it could not be compared in the program
    kNoFaster,   // in the program
  };

  Status status = Status::kNoTime;
  std::string detail;            // it may quote the program's data
  std::optional<Tuning> tuning;  // on the captured launches
  double speedup = 1;            // in the program, as are the launches
  std::uint64_t launches = 0;
  std::uint64_t launches_tuned = 0;

  bool is_tuned() const { return status == Status::kTuned; }
};

struct ProgramTuning {
  std::vector<KernelOutcome> kernels;  // the costliest first
  // Medians of paired runs. Nothing if no kernel was tuned, and for the whole of a run that was stopped.
  std::optional<Gain> of_kernels;
  std::optional<Gain> of_run;
  std::size_t pairs = 0;
  bool is_stopped = false;
  profile::Profile profile;  // of the last run with the tuned kernels, or else of one without
  bool was_interrupted = false;
  std::vector<std::string> warnings;

  std::vector<contract::Contract> Contracts() const;
};

// Tunes the program's costly kernels, and keeps those that prove right and faster in the program itself.
// After Ctrl-C it proves what it has. Throws as CostlyKernels does.
ProgramTuning TuneProgram(const profile::Invocation& program, const std::vector<std::string>& only,
                          const TuneSettings& settings);

}  // namespace clgauge::analysis
