#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/experiments/cure.h"
#include "analysis/experiments/gain.h"
#include "analysis/tune/verifier.h"
#include "contract/contract.h"
#include "model/measurement.h"
#include "model/point.h"
#include "model/workload.h"

namespace clgauge::analysis {

// What `tune` found.
struct Tuning {
  struct Candidate {
    std::vector<std::size_t> values;  // on each axis
    double speed = 1;                 // over that of the one that was chosen, as the search saw them
  };

  struct Failure {
    std::vector<std::size_t> values;
    RowError error;
  };

  struct Axis {
    std::string name;
    std::string kernel;
    bool is_knob = false;
    std::vector<std::string> values;  // the first is as written
    std::size_t chosen = 0;
  };

  enum class Ending { kConverged, kOutOfTime, kInterrupted };

  std::string name;
  Device device;
  Workload original;
  Workload plain;  // with the winner's knobs, but none of its changes
  Point point;     // with the winner's knobs
  double original_seconds = 0;
  std::optional<Gain> gain;  // measured afresh, through the contracts
  std::vector<contract::Contract> contracts;
  Evidence evidence;

  std::vector<Cure> changes;
  std::vector<Cure> inexact;  // would gain more, but give up precision: not applied
  std::string diff;           // from each kernel to its most general tier, to read

  std::vector<Axis> axes;
  std::vector<Candidate> candidates;  // those that ran, the fastest first
  std::vector<Failure> failures;
  Ending ending = Ending::kConverged;
  double seconds = 0;
  std::map<std::string, std::string> left_alone;  // why no other kernel may stand in for each of these
  std::vector<std::string> warnings;

  double Speedup() const { return gain ? gain->Ratio() : 1; }
};

}  // namespace clgauge::analysis
