#pragma once

#include <vector>

#include "cli/command.h"
#include "output/tracking/comparison.h"
#include "tracking/settings/settings.h"

// The options that compare, ab, bisect, record, history and report share. Each points into its argument.
namespace clgauge::cli {

using Options = std::vector<Option>;

// --threshold and --ignore
Options RuleOptions(tracking::Settings* settings);

// --build, --exe, --profile, --timeout, and the benchmark's flags after "--"
Options RecipeOptions(tracking::Settings* settings);

// --format and --all
Options PresentationOptions(output::Presentation* presentation, bool with_csv = false);

// What `ab` and `bisect` take.
struct LiveArguments {
  std::string before;
  std::string after;
  tracking::Settings settings;
  output::Presentation presentation;

  // The caller describes the first two.
  Options Describe(Option first, Option second, const std::string& budget_help);
};

}  // namespace clgauge::cli
