#include <algorithm>
#include <memory>

#include "cli/subcommands.h"
#include "cli/tracking_options.h"
#include "output/tracking/next_command.h"
#include "support/joined.h"
#include "support/terminal.h"
#include "tracking/compare/sides.h"

namespace clgauge::cli {
namespace {

struct CompareArguments {
  std::filesystem::path before;
  std::filesystem::path after;
  tracking::Settings settings;
  output::Presentation presentation;
};

ExitStatus RunCompare(const CompareArguments& arguments) {
  const tracking::Project project(arguments.settings);
  const tracking::Sides sides = tracking::LoadSides(arguments.before, arguments.after, project.rules());
  std::ranges::for_each(sides.warnings, Warn);
  const tracking::Comparison comparison = tracking::Compare(sides.before, sides.after, project.rules());
  Print(ComparisonText(comparison, arguments.presentation, output::AbCommand(comparison, sides, project)));
  return comparison.HasRegression() ? ExitStatus::kFailure : ExitStatus::kSuccess;
}

}  // namespace

Subcommand Compare() {
  const auto arguments = std::make_shared<CompareArguments>();
  return {.name = "compare",
          .summary = "Compares stored results, and fails if a row got slower",
          .examples =
              "Examples:\n"
              "  clgauge compare old.json new.json\n"
              "  clgauge compare results/history new.json --threshold 10% --format markdown",
          .options = Joined({{{.names = "OLD",
                               .help = "A Google Benchmark result, or a folder of past runs",
                               .target = &arguments->before,
                               .required = true},
                              {.names = "NEW",
                               .help = "A result, or a folder of results from one machine",
                               .target = &arguments->after,
                               .required = true}},
                             PresentationOptions(&arguments->presentation, true),
                             RuleOptions(&arguments->settings)}),
          .run = [arguments] { return RunCompare(*arguments); }};
}

}  // namespace clgauge::cli
