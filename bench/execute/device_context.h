#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "model/case.h"
#include "opencl/source.h"

namespace clgauge {

namespace opencl {
class Session;
}
class Turns;

// The chosen device, and what cases need to run on it.
class DeviceContext {
 public:
  // `selector` is as for --device; `kernel_dir` as for --kernel-dir, or empty. Throws UsageError.
  explicit DeviceContext(const std::string& selector, std::filesystem::path kernel_dir = {});
  ~DeviceContext();

  const Device& device() const;

  // Opened at its first use, so that host rows and a list of rows need no context.
  opencl::Session& session();

  Turns& turns();

  // What starting the driver and opening the session took.
  double context_seconds() const;

  // Reads the program's files. Throws UsageError if one is missing.
  opencl::Source SourceOf(const Program& program) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clgauge
