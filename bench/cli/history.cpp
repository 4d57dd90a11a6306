#include "tracking/history.h"

#include <algorithm>
#include <memory>

#include "cli/history_text.h"
#include "cli/rule_options.h"
#include "cli/subcommands.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clgauge::cli {
namespace {

namespace fs = std::filesystem;

struct Arguments {
  fs::path store;
  int recent = 0;
  RuleOptions rules;
  Format format = Format::kTable;
};

tracking::Store Load(const fs::path& folder) {
  if (!fs::is_directory(folder)) {
    throw UsageError("{} is not a folder; 'clgauge record' starts a store", folder.string());
  }
  tracking::Store store = tracking::LoadStore(tracking::ResultFiles(folder), tracking::Repository::Find());
  for (const std::string& reason : store.left_out) Warn("left out: " + OneLine(reason));
  if (store.series.empty()) throw UsageError("{} holds no result with a timed row", folder.string());
  return store;
}

bool HasRegression(const tracking::History& history, const tracking::Rules& rules) {
  const auto counts = [&](const tracking::Change& change) {
    return change.IsStandingRegression() &&
           !(change.track && rules.Ignores(history.series.tracks[*change.track].name));
  };
  return std::ranges::any_of(history.events, [&](const tracking::Event& event) {
    return std::ranges::any_of(event.changes, counts);
  });
}

ExitStatus Execute(const Arguments& arguments) {
  const tracking::Rules rules = arguments.rules.Parse();
  tracking::Store store = Load(arguments.store.empty() ? tracking::DefaultStore() : arguments.store);
  std::vector<tracking::History> histories;
  bool has_regression = false;
  for (tracking::Series& series : store.series) {
    tracking::History& history = histories.emplace_back(FindHistory(std::move(series), rules.threshold));
    if (arguments.recent > 0) history.KeepRecent(static_cast<std::size_t>(arguments.recent));
    has_regression |= HasRegression(history, rules);
  }
  Print(FormatHistories(histories, store.left_out, arguments.format));
  return has_regression ? ExitStatus::kFailure : ExitStatus::kSuccess;
}

}  // namespace

Subcommand History() {
  const auto arguments = std::make_shared<Arguments>();
  return {
      .name = "history",
      .summary = "Finds the lasting steps in a store, or in any folder of results",
      .examples =
          "The exit status is 1 while a regression still stands.\n\n"
          "Examples:\n"
          "  clgauge history\n"
          "  clgauge history nightly-results --recent 14 --format markdown",
      .options = arguments->rules.AddedTo({{.names = "DIR",
                                            .help = "The store. Default: results/history in the repository",
                                            .target = &arguments->store},
                                           {.names = "--recent",
                                            .help = "Only the steps in the last N runs of each series",
                                            .target = &arguments->recent,
                                            .value_name = "N"},
                                           FormatOption(&arguments->format)}),
      .run = [arguments] { return Execute(*arguments); }};
}

}  // namespace clgauge::cli
