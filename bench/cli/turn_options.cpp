#include "cli/turn_options.h"

#include <algorithm>
#include <iterator>

#include "cli/build_options.h"
#include "tracking/row_filter.h"

namespace clgauge::cli {

std::vector<Option> TurnOptions::Describe(Option first, Option second, const std::string& budget_help) {
  first.target = &before;
  second.target = &after;
  first.required = second.required = true;
  const Option budget{
      .names = "--budget", .help = budget_help, .target = &budget_seconds, .value_name = "SECONDS"};
  return WithBuildOptions(rules.AddedTo({first, second, budget, FormatOption(&presentation.format),
                                         AllRowsOption(&presentation)}),
                          &recipe, &flags);
}

tracking::TurnPlan TurnOptions::Plan() const {
  for (const std::string& flag : flags) {
    if (flag.starts_with("--benchmark_out=")) {
      throw UsageError("{} would be overwritten by each process; use --format json to keep the comparison",
                       flag);
    }
  }
  return {.flags = flags, .budget_seconds = budget_seconds, .rules = rules.Parse()};
}

std::string TurnOptions::SettleCommand(const std::string& subcommand,
                                       const tracking::Comparison& comparison) const {
  const std::vector<std::string> rows = RowsToSettle(comparison);
  if (rows.empty()) return "";
  constexpr double kLonger = 4;  // halves the intervals
  std::vector<std::string> words{"clgauge", subcommand, before, after,
                                 fmt::format("--budget={:g}", kLonger * budget_seconds)};
  std::ranges::copy(rules.Words(), std::back_inserter(words));
  if (recipe != tracking::Recipe())
    words.insert(words.end(), {"--build", recipe.command, "--exe", recipe.executable});
  words.emplace_back("--");
  std::ranges::copy(tracking::WithOnlyRows(flags, rows), std::back_inserter(words));
  return ShellCommand(words);
}

}  // namespace clgauge::cli
