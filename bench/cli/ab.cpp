#include "tracking/ab/ab.h"

#include <memory>

#include "cli/subcommands.h"
#include "cli/tracking_options.h"
#include "output/tracking/next_command.h"
#include "support/terminal.h"

namespace clgauge::cli {
namespace {

ExitStatus RunAb(const LiveArguments& arguments) {
  const tracking::Project project(arguments.settings);
  const tracking::Comparison comparison = tracking::CompareLive(arguments.before, arguments.after, project);
  Print(
      ComparisonText(comparison, arguments.presentation,
                     output::LongerCommand({"ab", arguments.before, arguments.after}, comparison, project)));
  return comparison.HasRegression() ? ExitStatus::kFailure : ExitStatus::kSuccess;
}

}  // namespace

Subcommand Ab() {
  const auto arguments = std::make_shared<LiveArguments>();
  return {
      .name = "ab",
      .summary = "Measures two git revisions or executables in paired runs, and fails if a row got slower",
      .examples =
          "Examples:\n"
          "  clgauge ab HEAD . -- --kernel blur.toml\n"
          "  clgauge ab main topic --build 'make bench' --exe bench\n"
          "  clgauge ab main topic --build make --exe app --profile -- input.png\n"
          "  clgauge ab old/bench new/bench --budget 60\n\n"
          "clgauge.toml, at the repository's root, can hold these options.",
      .options = arguments->Describe(
          {.names = "OLD", .help = "A revision, . for the working tree, or a Google Benchmark executable"},
          {.names = "NEW", .help = "The same for the other side"}, "The most time to spend on measuring"),
      .run = [arguments] { return RunAb(*arguments); }};
}

}  // namespace clgauge::cli
