#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "analysis/program/costly_kernels.h"
#include "analysis/tune/tuning.h"
#include "description/description.h"
#include "runner/client.h"

namespace clgauge::analysis {

// How a program uses a kernel, besides the launch that is described.
struct CapturedUse {
  std::vector<Description> other_launches;  // to tune for together
  profile::Varied varied;                   // no tier may fix any of that
  bool changes_nothing = false;             // with the captured data, so that any kernel would seem right
};

struct TuneSettings {
  WorkerSettings worker;
  double budget_seconds = 60;
  std::size_t sharers = 1;  // the searches that run at once
  bool knobs_only = false;
  contract::Permission granted = contract::Permission::kRounding;
  std::optional<CapturedUse> captured;
  std::function<void(std::string_view)> progress = [](std::string_view) {};
};

// Tunes the first variant at the first value of each axis. After Ctrl-C it confirms the best so far, and
// returns that. Throws UsageError if the kernel as written cannot be built or launched.
Tuning Tune(Description description, const TuneSettings& settings);

}  // namespace clgauge::analysis
