#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace clgauge {

enum class ExitStatus {
  kSuccess = 0,
  kFailure = 1,  // a wrong or failed row, or a regression
  kUsage = 2,
  kInterrupted = 130,
};

// An exception with a message in fmt's syntax, written for the user to read.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

// The user can mend this: a bad option, file or environment. The message names the cause.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace clgauge
