#pragma once

#include <string>
#include <vector>

#include "profile/loading.h"
#include "support/files.h"
#include "support/process.h"

namespace clgauge::profile {

// How to run a user's program.
struct Invocation {
  std::vector<std::string> words;  // the program and its arguments
  // In the foreground it has clgauge's streams and signals. A quiet run has no input, its output is kept, and
  // Ctrl-C throws Interrupted.
  bool is_quiet = false;
  double stop_after_seconds = kNoTimeout;  // a quiet run then gets SIGTERM
};

struct Outcome {
  Exit exit;                 // a run that was stopped counts as a success
  bool was_stopped = false;  // by stop_after_seconds
  std::string output;        // of a quiet run: its standard output, then its standard error
};

// Runs a program with the layer loaded into it.
class Launcher {
 public:
  // Throws UsageError if the layer is not installed.
  explicit Launcher(Invocation invocation);

  const Loading& loading() const { return loading_; }

  // `instructions` are for the layer. Throws UsageError if the program cannot be started.
  Outcome Run(Environment instructions) const;

 private:
  Invocation invocation_;
  ScratchDirectory links_;
  Loading loading_;
};

}  // namespace clgauge::profile
