#include "tracking/store/record.h"

#include <memory>
#include <utility>

#include "cli/subcommands.h"
#include "cli/tracking_options.h"
#include "output/tracking/wording.h"
#include "support/joined.h"
#include "support/terminal.h"

namespace clgauge::cli {
namespace {

struct RecordArguments {
  std::string range;
  std::string label;
  bool again = false;
  tracking::Settings settings;
};

ExitStatus RunRecord(const RecordArguments& arguments) {
  tracking::Recorder recorder(tracking::Project(arguments.settings), arguments.label);
  const bool is_range = !arguments.range.empty() && arguments.range != tracking::kWorkingTree;
  const tracking::RecordTally tally =
      is_range ? recorder.RecordRange(arguments.range, arguments.again) : recorder.RecordWorkingTree();
  if (tally.recorded + tally.already_there == 0)
    throw UsageError("no commit gave a result: {}", output::Summarise(tally));
  if (is_range) Note(output::Summarise(tally));
  return tally.failed > 0 ? ExitStatus::kFailure : ExitStatus::kSuccess;
}

}  // namespace

Subcommand Record() {
  const auto arguments = std::make_shared<RecordArguments>();
  return {
      .name = "record",
      .summary = "Measures the working tree, or a range of commits, into a store of results",
      .examples =
          "Examples:\n"
          "  clgauge record -- --kernel blur.toml\n"
          "  clgauge record v1.0..main --build 'make bench' --exe bench\n"
          "  clgauge record HEAD~20..HEAD --build make --exe app --profile -- input.png\n\n"
          "clgauge.toml, at the repository's root, can hold these options.",
      .options = Joined(
          {{{.names = "RANGE",
             .help = "A..B, or one commit (default: the working tree)",
             .target = &arguments->range},
            {.names = "--into",
             .help = "The store (default: results/history in the repository)",
             .target = &arguments->settings.store,
             .value_name = "DIR"},
            {.names = "--label",
             .help = "Track these runs apart from others, under a name such as a machine's or a compiler's",
             .target = &arguments->label,
             .value_name = "NAME"},
            {.names = "--again",
             .help = "Also measure the commits that the store already has",
             .target = &arguments->again}},
           RecipeOptions(&arguments->settings)}),
      .run = [arguments] { return RunRecord(*arguments); }};
}

}  // namespace clgauge::cli
