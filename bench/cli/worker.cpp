#include "runner/worker.h"

#include "cli/subcommands.h"
#include "families/families.h"
#include "runner/protocol.h"

namespace clgauge::cli {

// Not for users: the process that other subcommands start to do their OpenCL work.
Subcommand Worker() {
  return {.name = kWorkerCommand, .run = [] {
            Serve(families::All());
            return ExitStatus::kSuccess;
          }};
}

}  // namespace clgauge::cli
