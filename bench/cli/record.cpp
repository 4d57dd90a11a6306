#include "tracking/record.h"

#include <memory>

#include "cli/build_options.h"
#include "cli/subcommands.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tracking/store.h"

namespace clgauge::cli {
namespace {

struct Arguments {
  std::string range;
  bool again = false;
  tracking::RecordRequest request;
};

tracking::RecordTally RecordRange(const tracking::Repository& repository, const Arguments& arguments) {
  const std::vector<tracking::Commit> commits = repository.Range(arguments.range);
  if (commits.empty()) throw UsageError("'{}' holds no commit: the older end comes first", arguments.range);
  const tracking::RecordTally tally =
      tracking::Recorder(repository, arguments.request).RecordCommits(commits, arguments.again);

  std::vector<std::string> parts{fmt::format("{} recorded", tally.recorded)};
  if (tally.already_there > 0) parts.push_back(fmt::format("{} already in the store", tally.already_there));
  if (tally.unbuildable > 0) parts.push_back(fmt::format("{} did not build", tally.unbuildable));
  if (tally.failed > 0) parts.push_back(fmt::format("{} failed", tally.failed));
  const std::string summary = Join(parts, ", ");
  if (tally.recorded + tally.already_there == 0) throw UsageError("no commit gave a result: {}", summary);
  Note(summary);
  return tally;
}

ExitStatus Execute(Arguments arguments) {
  if (arguments.range.starts_with('-')) {  // without a range, the first word after "--" lands here
    arguments.request.flags.insert(arguments.request.flags.begin(), std::exchange(arguments.range, ""));
  }
  const tracking::Repository repository = tracking::Repository::Open();
  if (arguments.request.store.empty()) arguments.request.store = tracking::DefaultStore();
  const tracking::RecordTally tally =
      arguments.range.empty() || arguments.range == tracking::kWorkingTree
          ? tracking::Recorder(repository, arguments.request).RecordWorkingTree()
          : RecordRange(repository, arguments);
  return tally.failed > 0 ? ExitStatus::kFailure : ExitStatus::kSuccess;
}

}  // namespace

Subcommand Record() {
  const auto arguments = std::make_shared<Arguments>();
  tracking::RecordRequest& request = arguments->request;
  return {.name = "record",
          .summary = "Measures the working tree, or a range of commits, into a store of results",
          .examples =
              "Examples:\n"
              "  clgauge record -- --quick\n"
              "  clgauge record HEAD~20..HEAD -- --benchmark_filter=^stencil/\n"
              "  clgauge record v1.0..main --build 'make bench' --exe bench",
          .options = WithBuildOptions(
              {{.names = "RANGE",
                .help = "A..B, or one commit. Default: the working tree",
                .target = &arguments->range},
               {.names = "--into",
                .help = "The store. Default: results/history in the repository",
                .target = &request.store,
                .value_name = "DIR"},
               {.names = "--label",
                .help = "Keeps these runs in a series of their own, as for a machine or a compiler",
                .target = &request.label,
                .value_name = "NAME"},
               {.names = "--again",
                .help = "Also measures the commits that the store already has",
                .target = &arguments->again}},
              &request.recipe, &request.flags),
          .run = [arguments] { return Execute(*arguments); }};
}

}  // namespace clgauge::cli
