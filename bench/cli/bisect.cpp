#include <memory>

#include "cli/subcommands.h"
#include "cli/tracking_options.h"
#include "output/tracking/bisection.h"
#include "support/terminal.h"

namespace clgauge::cli {
namespace {

ExitStatus RunBisect(const LiveArguments& arguments) {
  const tracking::Project project(arguments.settings);
  const tracking::Bisection bisection = tracking::Bisect(arguments.before, arguments.after, project);
  Print(BisectionText(bisection, arguments.before, arguments.after, project, arguments.presentation));
  return bisection.ends.HasRegression() ? ExitStatus::kFailure : ExitStatus::kSuccess;
}

}  // namespace

Subcommand Bisect() {
  const auto arguments = std::make_shared<LiveArguments>();
  return {.name = "bisect",
          .summary = "Finds the commit that made a row slower",
          .examples =
              "Examples:\n"
              "  clgauge bisect v1.0 HEAD -- --kernel blur.toml\n"
              "  clgauge bisect main~50 main --build 'make bench' --exe bench\n\n"
              "clgauge.toml, at the repository's root, can hold these options.",
          .options = arguments->Describe({.names = "GOOD", .help = "A revision that is fast"},
                                         {.names = "BAD", .help = "A later one that is slow"},
                                         "The most time to spend on measuring each commit"),
          .run = [arguments] { return RunBisect(*arguments); }};
}

}  // namespace clgauge::cli
