#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/experiments/experiment.h"
#include "analysis/experiments/gain.h"
#include "runner/client.h"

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
  std::optional<Change> change;
  std::optional<Gain> gain;
};

using TakeSamples = std::function<std::vector<Measurement>(const std::vector<Workload>&, const Rounds&)>;
using Progress = std::function<void(std::string_view activity)>;

struct TrialSettings {
  TakeSamples sample;
  std::function<Change(const Experiment&)> apply;  // to the workload as written; throws Unsupported
  Progress progress = [](std::string_view) {};
  double budget_seconds = 0;  // for all trials; as it runs out, the later causes and guesses are left out
};

// Tries each experiment once. The best of each cause are then measured afresh, in paired runs with the
// workload as written, since the best of several tries flatters itself. Time that is left goes to
// pairs for the causes that showed no gain, since one try excludes nothing.
void RunTrials(const Workload& as_written, const Measurement& measured, const TrialSettings& settings,
               std::vector<Trial>& trials);

// Gives the trial its verdict, from one round of paired runs.
void Judge(const Measurement& before, const Measurement& after, double Repetition::*clock, Trial& trial);

}  // namespace clgauge::analysis
