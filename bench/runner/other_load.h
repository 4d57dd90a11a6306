#pragma once

#include <optional>
#include <string>

#include "support/stopwatch.h"

namespace clgauge {

// Notices work of other processes, and of other virtual machines, on the CPUs that this process may use.
class OtherLoad {
 public:
  OtherLoad();

  // A warning, if that work has been enough to disturb timings since construction. All children must have
  // ended, or their work counts as another's.
  std::optional<std::string> Warning() const;

 private:
  Stopwatch stopwatch_;
  double others_seconds_at_start_;
};

}  // namespace clgauge
