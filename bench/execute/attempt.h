#pragma once

#include <functional>
#include <optional>

#include "model/measurement.h"

namespace clgauge {

// Carries an error that has been classified already, as by another process.
class RowFailure : public Error {
 public:
  explicit RowFailure(const RowError& error) : Error("{}", error.message), kind_(error.kind) {}

  RowError error() const { return {.kind = kind_, .message = what()}; }

 private:
  RowError::Kind kind_;
};

// Does some of a row's work, and turns whatever that throws into a skip or a failure. A UsageError passes:
// it is about the whole run.
std::optional<RowError> Attempt(const std::function<void()>& work);

}  // namespace clgauge
