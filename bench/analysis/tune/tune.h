#pragma once

#include <functional>
#include <string_view>

#include "analysis/tune/tuning.h"
#include "description/description.h"
#include "runner/client.h"
#include "support/errors.h"

namespace clgauge::analysis {

struct TuneSettings {
  WorkerSettings worker;
  double budget_seconds = 60;
  bool knobs_only = false;
  bool relaxes_accuracy = false;
  std::function<void(std::string_view)> progress = [](std::string_view) {};
};

// The kernel as written crashes, hangs or gives a wrong result.
class FailsAsWritten : public Error {
 public:
  using Error::Error;
};

// Tunes the first variant at the first value of each axis. After Ctrl-C it confirms the best so far, and
// returns that. Throws UsageError if the kernel as written cannot be built or launched.
Tuning Tune(const Description& description, const TuneSettings& settings);

}  // namespace clgauge::analysis
