#pragma once

#include <functional>
#include <optional>
#include <string>

#include "results/document.h"

namespace clgauge {

// Why a row has no time.
struct RowError {
  results::Outcome outcome = results::Outcome::kFailed;
  std::string message;
  bool taints_process = false;  // its context may be dead or its memory overwritten

  results::Row AsRow(const std::string& name) const {
    return {.name = name, .outcome = outcome, .message = message};
  }
};

// Does some of a row's work, and turns whatever that throws into a skip or a failure. A UsageError passes:
// it is about the whole run.
std::optional<RowError> Attempt(const std::function<void()>& work);

}  // namespace clgauge
