#pragma once

#include <optional>
#include <string>

#include "analysis/experiments/cure.h"
#include "analysis/experiments/experiment.h"

namespace clgauge::analysis {

struct Cause;

// A cause that costs time in this workload on this device.
struct Finding {
  const Cause* cause = nullptr;
  std::string family;  // the built-in one that shows it
  std::string kernel;  // empty if it concerns all
  std::optional<source::Line> place;
  // How many times as fast the workload is after a change that keeps the result. Nothing if the best such
  // change leaves much of the bound.
  std::optional<double> speedup;
  std::optional<double> bound;  // and after one that takes the cause away and breaks the result: an estimate
  std::optional<Cure> cure;
  std::string seen;     // what the counts and the times show
  std::string advice;   // what to do about it
  std::string example;  // of that in OpenCL C, for want of a patch

  double Figure() const { return speedup.value_or(bound.value_or(0)); }
};

// Why a cause that experiments can prove is no finding.
struct Dismissal {
  enum class Reason {
    kNoSign,      // in the counts or the source, or it does not occur on this kind of device
    kNoGain,      // paired runs exclude a gain that matters
    kUntested,    // none of its experiments could run
    kNotSettled,  // they were too few or too noisy
  };

  const Cause* cause = nullptr;
  Reason reason = Reason::kNoSign;
  double best_ratio = 0;  // 0 if none ran
};

}  // namespace clgauge::analysis
