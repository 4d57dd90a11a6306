#include "output/tracking/history.h"

#include <memory>

#include "cli/subcommands.h"
#include "cli/tracking_options.h"
#include "support/joined.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clgauge::cli {
namespace {

struct HistoryArguments {
  tracking::Settings settings;
  int recent = 0;
  output::Presentation presentation;
};

ExitStatus RunHistory(const HistoryArguments& arguments) {
  const tracking::Project project(arguments.settings);
  const std::filesystem::path& folder = project.store();
  if (!is_directory(folder))
    throw UsageError("{} is not a folder; 'clgauge record' starts a store", folder.string());
  tracking::Store store =
      tracking::LoadStore(tracking::ResultFiles(folder), project.FindRepository(), project.rules());
  for (const std::string& reason : store.left_out) Warn("left out: " + OneLine(reason));
  if (store.series.empty()) throw UsageError("{} holds no result with a timed row", folder.string());

  const std::vector<tracking::History> histories =
      FindHistories(std::move(store.series), project.rules(),
                    arguments.recent > 0 ? std::optional<std::size_t>(arguments.recent) : std::nullopt);
  Print(output::HistoriesText(histories, store.left_out, project, arguments.presentation));
  return HasRegression(histories) ? ExitStatus::kFailure : ExitStatus::kSuccess;
}

}  // namespace

Subcommand History() {
  const auto arguments = std::make_shared<HistoryArguments>();
  return {
      .name = "history",
      .summary = "Lists the rows that are slower than they once were, and the commits at which times changed",
      .examples =
          "The exit status is 1 while a regression still stands, or most rows are gone.\n\n"
          "Examples:\n"
          "  clgauge history\n"
          "  clgauge history nightly-results --recent 14 --format markdown",
      .options = Joined({{{.names = "DIR",
                           .help = "Any folder of results (default: results/history in the repository)",
                           .target = &arguments->settings.store},
                          {.names = "--recent",
                           .help = "Count only what changed in the last N runs on each machine",
                           .target = &arguments->recent,
                           .value_name = "N"}},
                         PresentationOptions(&arguments->presentation),
                         RuleOptions(&arguments->settings)}),
      .run = [arguments] { return RunHistory(*arguments); }};
}

}  // namespace clgauge::cli
