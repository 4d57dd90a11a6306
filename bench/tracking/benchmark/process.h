#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "results/document.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/process.h"

namespace clgauge::tracking {

// A benchmark that is ready to run. No later build disturbs it while a copy of this value lives.
struct Executable {
  // Each is a program with its first arguments. Without any, the flags are for this clgauge itself, or are
  // the command to profile.
  std::vector<std::vector<std::string>> commands;
  std::filesystem::path directory;  // to run it in; empty for the current one
  std::filesystem::path checkout;   // the root of the tree that it came from, if any
  bool is_profiled = false;         // it is any OpenCL program, to be run under `clgauge profile`
  std::shared_ptr<const ScratchDirectory> home;
};

// A benchmark's process left no whole result. The message ends with the last lines that it wrote.
class ProcessFailure : public UsageError {
 public:
  using UsageError::UsageError;
};

// The program is sound, and has none of the rows that the flags select.
class NoRowSelected : public ProcessFailure {
 public:
  using ProcessFailure::ProcessFailure;
};

// It died of a signal, or was killed at its time-out.
class ProcessDeath : public ProcessFailure {
 public:
  using ProcessFailure::ProcessFailure;
};

class ProcessTimeout : public ProcessDeath {
 public:
  using ProcessDeath::ProcessDeath;
};

// Runs each command once, with SteadyTimingEnvironment() and `environment`, and joins their rows. Rows that
// failed are part of a whole result. Throws ProcessFailure, also when no row ran.
results::Document RunBenchmark(const Executable& executable, const std::vector<std::string>& flags,
                               double timeout_seconds, const Environment& environment = {});

// The end of a program's output, to append to a message: each line is indented, and begins with a newline.
std::string LastLines(std::string_view output);

}  // namespace clgauge::tracking
