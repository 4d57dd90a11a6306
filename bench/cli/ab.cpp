#include <memory>

#include <unistd.h>

#include "cli/subcommands.h"
#include "cli/turn_options.h"
#include "support/terminal.h"

namespace clgauge::cli {
namespace {

namespace fs = std::filesystem;

bool IsExecutable(const std::string& path) {
  std::error_code unreadable;
  return fs::is_regular_file(path, unreadable) && access(path.c_str(), X_OK) == 0;
}

// Refuses a bad operand before anything is built.
void RequireUsable(const std::string& operand, const std::optional<tracking::Repository>& repository) {
  if (IsExecutable(operand)) return;
  if (repository && (operand == tracking::kWorkingTree || repository->TryResolve(operand))) return;
  if (operand.ends_with(".json"))
    throw UsageError("{} is not an executable; for results, use `clgauge compare`", operand);
  throw UsageError("'{}' is not an executable file, and {}", operand,
                   repository ? "not a revision of this repository" : "this folder is in no git repository");
}

ExitStatus RunAb(TurnOptions options) {
  const tracking::TurnPlan plan = options.Plan();
  const std::optional<tracking::Repository> repository = tracking::Repository::Find();
  for (const std::string& operand : {options.before, options.after}) RequireUsable(operand, repository);

  std::optional<tracking::Builder> builder;
  const auto prepare = [&](const std::string& operand) {
    if (IsExecutable(operand)) return tracking::ContenderOf({.program = fs::absolute(operand)});
    if (!builder) builder.emplace(*repository, options.recipe);
    return tracking::ContenderOf(builder->Build(operand));
  };
  const tracking::Contender before = prepare(options.before);
  const tracking::Contender after = prepare(options.after);

  const tracking::Comparison comparison = tracking::CompareInTurns(before, after, plan);
  options.presentation.settle = options.SettleCommand("ab", comparison);
  Print(ComparisonText(comparison, options.presentation));
  return comparison.HasRegression() ? ExitStatus::kFailure : ExitStatus::kSuccess;
}

}  // namespace

Subcommand Ab() {
  const auto options = std::make_shared<TurnOptions>();
  return {
      .name = "ab",
      .summary = "Runs two executables or git revisions in turns, and compares them",
      .examples =
          "Examples:\n"
          "  clgauge ab HEAD . -- --benchmark_filter=^stencil/\n"
          "  clgauge ab old/bench new/bench --budget 60\n"
          "  clgauge ab main topic --build 'make bench' --exe bench",
      .options = options->Describe(
          {.names = "OLD", .help = "A Google Benchmark executable, a revision, or . for the working tree"},
          {.names = "NEW", .help = "The same for the other side"}, "The most time to spend on measuring"),
      .run = [options] { return RunAb(*options); }};
}

}  // namespace clgauge::cli
