#pragma once

#include <string>
#include <vector>

#include "results/document.h"
#include "support/errors.h"
#include "support/process.h"
#include "tracking/checkout.h"

namespace clgauge::tracking {

// A benchmark left no whole result. The message ends with the last lines that it wrote.
class RunFailure : public UsageError {
 public:
  using UsageError::UsageError;
};

class RunTimeout : public RunFailure {
 public:
  using RunFailure::RunFailure;
};

// Runs a Google Benchmark executable once, with SteadyTimingEnvironment() and `environment`. Rows that
// failed are part of a whole result. Throws RunFailure, also when no row ran.
results::Document RunBenchmark(const Executable& executable, const std::vector<std::string>& flags,
                               const Environment& environment = {}, double timeout_seconds = kNoTimeout);

}  // namespace clgauge::tracking
