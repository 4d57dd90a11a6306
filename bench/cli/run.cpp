#include "cli/subcommands.h"

namespace clgauge::cli {

Subcommand Run() {
  return {.summary = "Measures why an OpenCL kernel is slow, on your own device.",
          .run = []() -> ExitStatus { throw UsageError("nothing to run"); }};
}

}  // namespace clgauge::cli
