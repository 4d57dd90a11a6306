#pragma once

#include <functional>
#include <optional>

#include "model/measurement.h"

namespace clgauge {

// Carries an error that has been classified already, for Attempt() to return as it is.
class RowFailure : public Error {
 public:
  explicit RowFailure(const RowError& error)
      : Error("{}", error.message), kind_(error.kind), taints_process_(error.taints_process) {}

  RowError error() const { return {kind_, what(), taints_process_}; }

 private:
  RowError::Kind kind_;
  bool taints_process_;
};

// Does some of a row's work, and turns whatever that throws into a skip or a failure. A UsageError passes:
// it is about the whole run.
std::optional<RowError> Attempt(const std::function<void()>& work);

// The same, for a caller that goes on to other work. An error that taints the process is thrown as a
// RowFailure.
std::optional<RowError> AttemptRecoverable(const std::function<void()>& work);

}  // namespace clgauge
