#include "cli/tracking_options.h"

#include <fmt/format.h>

#include "support/joined.h"

namespace clgauge::cli {

Options RuleOptions(tracking::Settings* settings) {
  return {{.names = "--threshold",
           .help = "The smallest change that counts (default: 5%)",
           .target = &settings->threshold,
           .value_name = "PERCENT"},
          {.names = "--ignore",
           .help = "Rows that match this POSIX extended expression do not count as regressions",
           .target = &settings->ignore,
           .value_name = "REGEX"},
          {.names = "--worse-if-higher",
           .help = "Also judge cpu_time, or a counter such as allocations",
           .target = &settings->worse_if_higher,
           .value_name = "NAME"},
          {.names = "--worse-if-lower",
           .help = "Also judge a counter such as a hit rate",
           .target = &settings->worse_if_lower,
           .value_name = "NAME"},
          {.names = "--allow-removed",
           .help = "Do not fail where most rows are gone",
           .target = &settings->allow_removed}};
}

Options RecipeOptions(tracking::Settings* settings) {
  return {{.names = "--build",
           .help = "The shell command that builds the benchmark, run at the root of a checkout",
           .target = &settings->build,
           .value_name = "COMMAND"},
          {.names = "--exe",
           .help = "The executable that it makes, relative to that root, or any command. May be repeated.",
           .target = &settings->exe,
           .value_name = "COMMAND"},
          {.names = "--profile",
           .help = "The executable is any OpenCL program: measure it as 'clgauge profile' does",
           .target = &settings->profile},
          {.names = "--timeout",
           .help = fmt::format("The time limit for one build, or one run of record (default: {:g})",
                               tracking::kDefaultTimeoutSeconds),
           .target = &settings->timeout_seconds,
           .value_name = "SECONDS"},
          {.names = "FLAGS",
           .help = "After --, the executable's own arguments",
           .target = &settings->flags,
           .follows_dashes = true}};
}

Options PresentationOptions(output::Presentation* presentation, bool with_csv) {
  return {FormatOption(&presentation->format, with_csv),
          {.names = "--all",
           .help = "List every row in a table, however many",
           .target = &presentation->all_rows}};
}

Options LiveArguments::Describe(Option first, Option second, const std::string& budget_help) {
  first.target = &before;
  second.target = &after;
  first.required = second.required = true;
  const Option budget{.names = "--budget",
                      .help = fmt::format("{} (default: {:g})", budget_help, tracking::kDefaultBudgetSeconds),
                      .target = &settings.budget_seconds,
                      .value_name = "SECONDS"};
  return Joined({{first, second, budget},
                 PresentationOptions(&presentation),
                 RuleOptions(&settings),
                 RecipeOptions(&settings)});
}

}  // namespace clgauge::cli
