#include "output/tracking/next_command.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "support/text.h"
#include "tracking/benchmark/builder.h"
#include "tracking/benchmark/row_filter.h"

namespace clgauge::output {
namespace {

using tracking::Project;
using Words = std::vector<std::string>;

constexpr std::size_t kMostRows = 5;

// Adds the options that were given on this command line. Those of clgauge.toml apply again by themselves.
std::string CommandLine(Words words, const Words& benchmarks, const Project& project) {
  const tracking::Settings& given = project.given();
  words.insert(words.begin(), "clgauge");
  const auto add = [&words](const char* option, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {option, value});
  };
  add("--threshold", given.threshold);
  for (const std::string& pattern : given.ignore) words.push_back("--ignore=" + pattern);
  add("--build", given.build);
  for (const std::string& key : given.worse_if_higher) add("--worse-if-higher", key);
  for (const std::string& key : given.worse_if_lower) add("--worse-if-lower", key);
  for (const std::string& executable : given.exe) add("--exe", executable);
  add("--timeout", given.timeout_seconds > 0 ? fmt::format("{:g}", given.timeout_seconds) : "");
  if (given.profile) words.emplace_back("--profile");
  const Words flags = project.is_profiled()
                          ? given.flags
                          : tracking::WithOnlyRows(given.flags, project.rules().WithFormerNames(benchmarks));
  if (!flags.empty()) words.emplace_back("--");
  words.insert(words.end(), flags.begin(), flags.end());
  std::ranges::transform(words, words.begin(), ShellQuote);
  return Join(words, " ");
}

Words BenchmarksToSettle(const tracking::Comparison& comparison) {
  Words names;
  std::ranges::transform(RowsToSettle(comparison), std::back_inserter(names),
                         &tracking::RowComparison::benchmark);
  return names;
}

// A run of a dirty tree can be repeated only while the working tree is still on its commit.
std::string RevisionOf(const results::Fields& context, const Project& project) {
  const std::string hash = tracking::CommitOf(context);
  if (hash.empty() || !project.FindRecipe()) return "";
  const std::optional<tracking::Commit> commit = project.FindRepository()->TryResolve(hash);
  if (!commit) return "";
  if (!tracking::IsDirty(context)) return tracking::ShortHash(commit->hash);
  return commit == project.FindRepository()->TryResolve("HEAD") ? std::string(tracking::kWorkingTree) : "";
}

std::string ExecutableOf(const results::Fields& context, const Project& /*project*/) {
  const std::string path = context.Text("executable");
  return tracking::IsExecutable(path) ? (path.find('/') == std::string::npos ? "./" : "") + path : "";
}

}  // namespace

std::vector<const tracking::RowComparison*> RowsToSettle(const tracking::Comparison& comparison) {
  std::vector<const tracking::RowComparison*> rows;
  for (const tracking::RowComparison& row : comparison.rows) {
    if (row.estimate && comparison.MayHideRegression(row) && rows.size() < kMostRows) rows.push_back(&row);
  }
  return rows;
}

std::string AbCommand(const tracking::Comparison& comparison, const tracking::Sides& sides,
                      const Project& project) {
  const Words benchmarks = BenchmarksToSettle(comparison);
  if (benchmarks.empty() || !comparison.same_machine) return "";
  for (const auto side_of : {RevisionOf, ExecutableOf}) {
    const std::string before = side_of(sides.before.context, project);
    const std::string after = side_of(sides.after.context, project);
    if (!before.empty() && !after.empty() && before != after)
      return CommandLine({"ab", before, after}, benchmarks, project);
  }
  return "";
}

std::string LongerCommand(Words subcommand_and_sides, const tracking::Comparison& comparison,
                          const Project& project) {
  constexpr double kLonger = 4;  // halves the intervals
  const Words benchmarks = BenchmarksToSettle(comparison);
  if (benchmarks.empty()) return "";
  subcommand_and_sides.insert(subcommand_and_sides.end(),
                              {"--budget", fmt::format("{:g}", kLonger * project.budget_seconds())});
  return CommandLine(std::move(subcommand_and_sides), benchmarks, project);
}

std::string BisectCommand(const tracking::History& history, const tracking::ChangePoint& point,
                          const Project& project) {
  const tracking::StoredRun& before = history.series.runs[point.place.last_before];
  const tracking::StoredRun& after = history.series.runs[point.place.first_after];
  const auto can_be_built = [](const tracking::StoredRun& run) {
    return !run.dirty && run.commit.IsResolved();
  };
  if (!can_be_built(before) || !can_be_built(after) || IsOneCommitLater(before, after) ||
      point.place.is_gradual)
    return "";
  const auto worst =
      std::ranges::find_if(history.regressions, [&point](const tracking::Regression& regression) {
        return regression.seconds_now && regression.since.run == point.place.run;
      });
  if (worst == history.regressions.end() || !project.FindRecipe() ||
      project.FindRepository()->Line(before.commit, after.commit).empty()) {
    return "";
  }
  return BisectCommand(before.Name(), after.Name(), history.series.tracks[worst->track].benchmark, project);
}

std::string BisectCommand(const std::string& good, const std::string& bad, const std::string& benchmark,
                          const Project& project) {
  return CommandLine({"bisect", good, bad}, {benchmark}, project);
}

}  // namespace clgauge::output
