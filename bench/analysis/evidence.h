#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/document.h"
#include "results/row_name.h"

// Runs the experiments on a kernel, and keeps what they show.
namespace clgauge {

// One supervised run of some experiments, in a fresh process.
struct Round {
  std::string variants;  // a regular expression for their names
  int repetitions = 1;   // in random order
  bool with_ceilings = false;
};
using RunRound = std::function<results::Document(const Round&)>;

// All of one experiment's repetitions.
struct Observation {
  std::string variant;
  results::Outcome outcome = results::Outcome::kTimed;
  std::string message;     // why it failed or was skipped
  results::Fields fields;  // of a typical repetition
  // Of one use, in each repetition.
  std::vector<double> seconds;
  std::vector<double> wall_seconds;
  std::vector<double> build_seconds;      // where it builds
  std::optional<double> against_seconds;  // what it is compared with took this in the same round
  std::optional<double> speedup;          // over that, whether or not it is noise
  bool is_gain = false;                   // beyond noise and 5%, in a round of its own

  bool timed() const { return outcome == results::Outcome::kTimed; }
  double Typical() const;

  // The times by which it is judged: those of the part that it changes.
  const std::vector<double>& TimesOf(const Observation& side) const;

  std::string Change() const;  // as "local size 256"
};

struct Evidence {
  results::Fields context;
  results::RowName name;  // of the kernel as written
  // The kernel as written comes first. Unless that was timed, the rest say nothing.
  std::vector<Observation> observations;

  const Observation& AsWritten() const { return observations.front(); }
  const Observation* FindTimed(std::string_view variant) const;

  // What a launch and a wait add to the device's time.
  double LaunchOverhead() const;

  // Whether that is more than the average launch takes; and whether it is more than all of them take.
  bool IsLaunchBound() const;
  bool IsNegligible() const;
};

// Tries every experiment once. Those that look like gains are then measured afresh against the kernel as
// written, since the best of several tries flatters itself.
Evidence GatherEvidence(const RunRound& run);

}  // namespace clgauge
