#pragma once

#include <optional>
#include <string>

#include "model/measurement.h"

namespace clgauge {

// No time is reported as less, so that no rate is infinite.
inline constexpr double kShortestSeconds = 1e-9;

// One iteration.
struct Timing {
  double wall_seconds = 0;
  // As the events say, true or not. Only where the device does all timed steps on its own.
  std::optional<double> device_seconds;
  double cpu_seconds = 0;  // of all of this process's threads
  PhaseSeconds phases;     // for the scopes that move data
};

// One step, run and waited for on its own.
struct StepTiming {
  std::string kernel;  // empty unless it is a launch
  bool timed = true;
  double wall_seconds = 0;
  double device_seconds = 0;  // as its event says; 0 without one
};

}  // namespace clgauge
