#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/gain.h"
#include "model/measurement.h"
#include "model/point.h"
#include "model/workload.h"

namespace clgauge::analysis {

// What `tune` found.
struct Tuning {
  struct Change {
    std::string id;  // of the cause that it cures
    std::string kernel;
    std::string summary;
    std::string assumes;
    std::optional<double> speedup;  // of the winner with it over the winner without; nothing if time ran out
  };

  struct Candidate {
    std::vector<std::size_t> values;  // on each axis
    double speedup = 1;               // as the search saw it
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
  std::filesystem::path folder;  // of the description
  Device device;
  Workload original;
  Workload plain;  // with the winner's knobs, but none of its changes
  Workload tuned;  // the original, if nothing gains
  Point point;     // with the winner's knobs
  double original_seconds = 0;
  std::optional<Gain> gain;  // measured afresh
  bool tried_other_seed = false;

  std::vector<Change> changes;
  std::vector<Change> inexact;  // would gain more, but give up accuracy: not applied
  std::vector<std::string> host_changes;
  std::string patch;

  std::vector<Axis> axes;
  std::vector<Candidate> candidates;  // those that ran, the fastest first
  std::map<RowError::Kind, std::size_t> failures;
  Ending ending = Ending::kConverged;
  double seconds = 0;
  std::string unread;  // why Clang cannot parse the source, if it cannot
  std::vector<std::string> warnings;

  double Speedup() const { return gain ? gain->Ratio() : 1; }
};

}  // namespace clgauge::analysis
