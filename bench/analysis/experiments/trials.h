#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/experiments/experiment.h"
#include "analysis/experiments/timing.h"

// Runs experiments, and keeps what they show.
namespace clgauge::analysis {

struct Cause;

enum class Verdict {
  kNotTried,  // it does not apply, or enough of its alternatives were tried
  kNoTime,
  kRejected,     // it failed to build, crashed, hung or gave a wrong result
  kTriedOnce,    // and did not look like the best
  kWithinNoise,  // in paired runs
  kFaster,
};

// One experiment, and its outcome.
struct Trial {
  const Cause* cause = nullptr;
  Experiment experiment;

  Verdict verdict = Verdict::kNotTried;
  std::string message;  // why it has no gain
  std::optional<Changed> change;
  std::optional<Gain> gain;
};

using Progress = std::function<void(std::string_view activity)>;

struct TrialSettings {
  TakeSamples sample;
  std::function<Changed(const Experiment&)> apply;  // to the workload as written; throws Unsupported
  Progress progress = [](std::string_view) {};
  double budget_seconds = 0;  // for all trials; as it runs out, the later causes and guesses are left out
};

// Tries each experiment once. The best of each cause are then confirmed against the workload as written. Time
// that is left goes to pairs for the causes that showed no gain, since one try excludes nothing.
void RunTrials(const Workload& as_written, const Measurement& measured, const TrialSettings& settings,
               std::vector<Trial>& trials);

// Gives the trial its verdict, from paired runs. `overhead_seconds` is what a use takes beside the gain's
// times.
void Judge(const ValueOrError<Gain>& confirmed, double overhead_seconds, Trial& trial);

}  // namespace clgauge::analysis
