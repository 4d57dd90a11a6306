#include <algorithm>
#include <future>
#include <iterator>
#include <memory>

#include "cli/comparison_text.h"
#include "cli/rule_options.h"
#include "cli/subcommands.h"
#include "results/keys.h"
#include "results/read.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tracking/checkout.h"
#include "tracking/row_filter.h"

namespace clgauge::cli {
namespace {

namespace key = results::context_key;
using tracking::Measurements;

struct CompareOptions {
  std::filesystem::path before;
  std::filesystem::path after;
  Presentation presentation;
  RuleOptions rules;
};

struct Side {
  Measurements measurements;
  std::vector<std::string> warnings;
};

Side Load(const std::filesystem::path& path, bool must_be_complete) {
  const std::vector<std::filesystem::path> files = tracking::ResultFiles(path);
  if (files.empty()) throw UsageError("{} holds no .json file", path.string());
  Side side;
  for (const std::filesystem::path& file : files) {
    const Measurements one = tracking::Reduce(results::ReadDocument(file));
    if (one.context.Has(key::kIncomplete)) {
      const std::string complaint = fmt::format("{} is incomplete: its run did not finish", file.string());
      if (must_be_complete) throw UsageError("{}", complaint);
      side.warnings.push_back(complaint);
    }
    if (one.context.Has(key::kDoubts)) {
      side.warnings.push_back(fmt::format("{}: {}", file.string(), OneLine(one.context.Text(key::kDoubts))));
    }
    if (!side.measurements.rows.empty() && !tracking::IsSameDevice(side.measurements.context, one.context)) {
      throw UsageError("{} and {} are from different devices, so they cannot be one side", files[0].string(),
                       file.string());
    }
    side.measurements.Add(one);
  }
  return side;
}

// What `ab` should be given for this side, as far as its context tells.
std::string Operand(const results::Fields& context) {
  if (!context.Has(key::kCommit)) return context.Text("executable");
  const bool is_dirty = context.Text(key::kDirty) == "true";
  return is_dirty ? std::string(tracking::kWorkingTree) : tracking::ShortHash(context.Text(key::kCommit));
}

std::string SettleCommand(const tracking::Comparison& comparison, const results::Fields& before,
                          const results::Fields& after, const RuleOptions& rules) {
  const std::optional<std::string> filter = tracking::FilterFlag(RowsToSettle(comparison));
  if (!filter || !comparison.same_device) return "";
  std::vector<std::string> words{"clgauge", "ab", Operand(before), Operand(after)};
  if (words[2] == words[3] || words[2].empty() || words[3].empty()) {
    // One program under two drivers or settings cannot take turns with itself.
    if (after.Has(key::kVersion)) {
      return ShellCommand({"clgauge", "--runs", "10", *filter, "--benchmark_out=FILE"}) +
             "  # on each side, then compare those";
    }
    words = {"clgauge", "ab", "OLD_EXECUTABLE", "NEW_EXECUTABLE"};
  }
  std::ranges::copy(rules.Words(), std::back_inserter(words));
  words.insert(words.end(), {"--", *filter});
  return ShellCommand(words);
}

ExitStatus RunCompare(CompareOptions options) {
  const tracking::Rules rules = options.rules.Parse();
  std::future<Side> loading = std::async(std::launch::async, Load, options.after, true);
  const Side old_side = Load(options.before, false);
  const Side new_side = loading.get();
  const Measurements& before = old_side.measurements;
  const Measurements& after = new_side.measurements;
  tracking::RequireComparable(before, options.before.string(), after, options.after.string());
  for (const Side* side : {&old_side, &new_side}) std::ranges::for_each(side->warnings, Warn);

  const tracking::Comparison comparison = tracking::Compare(before, after, rules);
  options.presentation.settle = SettleCommand(comparison, before.context, after.context, options.rules);
  Print(ComparisonText(comparison, options.presentation));
  return comparison.HasRegression() ? ExitStatus::kFailure : ExitStatus::kSuccess;
}

}  // namespace

Subcommand Compare() {
  const auto options = std::make_shared<CompareOptions>();
  return {.name = "compare",
          .summary = "Compares two results, and fails if a row got slower",
          .examples =
              "Examples:\n"
              "  clgauge compare old.json new.json\n"
              "  clgauge compare runs/main runs/topic --threshold 10% --format markdown",
          .options = options->rules.AddedTo({{.names = "OLD",
                                              .help = "A Google Benchmark result, or a folder of them",
                                              .target = &options->before,
                                              .required = true},
                                             {.names = "NEW",
                                              .help = "The same for the other side",
                                              .target = &options->after,
                                              .required = true},
                                             FormatOption(&options->presentation.format, true),
                                             AllRowsOption(&options->presentation)}),
          .run = [options] { return RunCompare(*options); }};
}

}  // namespace clgauge::cli
