#include <algorithm>
#include <memory>

#include "cli/comparison_data.h"
#include "cli/subcommands.h"
#include "cli/turn_options.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tracking/bisection.h"

namespace clgauge::cli {
namespace {

using tracking::Bisection;
using tracking::Commit;
using Outcome = Bisection::Outcome;

std::vector<Commit> LineOf(const tracking::Repository& repository, const TurnOptions& options) {
  const Commit good = repository.Resolve(options.before);
  const Commit bad = repository.Resolve(options.after);
  if (good == bad) throw UsageError("{} and {} are the same commit", options.before, options.after);
  std::vector<Commit> line = repository.Line(good, bad);
  if (line.empty())
    throw UsageError("GOOD ({}) is not an ancestor of BAD ({})", options.before, options.after);
  line.insert(line.begin(), good);
  return line;
}

std::string Conclusion(const Bisection& bisection) {
  switch (bisection.outcome) {
    case Outcome::kFound:
      return fmt::format("{} is the commit that made {} slower.", bisection.suspects[0].Describe(),
                         bisection.row);
    case Outcome::kUnusable:
      return fmt::format(
          "No commit is named: one of these {} made {} slower, but only the last can be measured.",
          bisection.suspects.size(), bisection.row);
    case Outcome::kUnconfirmed:
      return fmt::format(
          "No commit is named: the search ended at {}, but a fresh measurement there does not show {} "
          "slower. It may have slowed by degrees, or the machine is too noisy for this budget.",
          bisection.suspects.back().Describe(), bisection.row);
    case Outcome::kNoRegression:
      break;
  }
  return "No commit is named: no row is shown to be slower in BAD than in GOOD.";
}

std::vector<std::string> Remarks(const Bisection& bisection, const tracking::Repository& repository) {
  std::vector<std::string> remarks;
  if (bisection.outcome == Outcome::kUnusable) {
    for (const Commit& commit : bisection.suspects) remarks.push_back(commit.Describe());
  }
  if (bisection.outcome != Outcome::kFound) return remarks;
  if (const auto branch = repository.TryResolve(bisection.suspects[0].hash + "^2")) {
    remarks.push_back(
        fmt::format("It is a merge. To look inside, bisect up to {}.", tracking::ShortHash(branch->hash)));
  }
  const auto is_unexplained = [&](const tracking::RowComparison& row) {
    if (row.verdict != tracking::Verdict::kSlower || row.ignored) return false;
    const tracking::RowComparison* here = bisection.step.Find(row.name);
    return here == nullptr || here->verdict != tracking::Verdict::kSlower;
  };
  if (const auto count = std::ranges::count_if(bisection.ends.rows, is_unexplained); count > 0) {
    remarks.push_back(
        fmt::format("It does not explain {} of the slower rows. Bisect those with a filter.", count));
  }
  return remarks;
}

std::string AsJson(const Bisection& bisection, const tracking::Comparison& evidence) {
  JsonWriter json;
  json.Object([&] {
    const bool is_found = bisection.outcome == Outcome::kFound;
    json.Field("commit", is_found ? std::optional(bisection.suspects[0].hash) : std::nullopt);
    json.Field("summary", Conclusion(bisection));
    json.Key("suspects").Array([&] {
      for (const Commit& commit : bisection.suspects) json.Value(commit.hash);
    });
    WriteComparisonMembers(json, evidence);
  });
  return json.Text();
}

std::string Heading(const std::string& conclusion, const std::vector<std::string>& remarks, Format format) {
  const bool is_markdown = format == Format::kMarkdown;
  std::string text =
      (is_markdown ? EscapeMarkdown(conclusion) : Styled(OneLine(conclusion), Style::kBold)) + '\n';
  for (const std::string& remark : remarks)
    text += (is_markdown ? "- " + EscapeMarkdown(remark) : "  " + OneLine(remark)) + '\n';
  return text + '\n';
}

ExitStatus RunBisect(TurnOptions options) {
  const tracking::TurnPlan plan = options.Plan();
  const tracking::Repository repository = tracking::Repository::Open();
  const std::vector<Commit> line = LineOf(repository, options);
  tracking::Builder builder(repository, options.recipe);
  const Bisection bisection = tracking::Bisect(line, builder, plan);

  const bool is_located = bisection.outcome == Outcome::kFound || bisection.outcome == Outcome::kUnusable;
  const tracking::Comparison& evidence = is_located ? bisection.step : bisection.ends;
  if (!is_located) options.presentation.settle = options.SettleCommand("bisect", evidence);
  const Format format = options.presentation.format;
  Print(format == Format::kJson ? AsJson(bisection, evidence)
                                : Heading(Conclusion(bisection), Remarks(bisection, repository), format) +
                                      ComparisonText(evidence, options.presentation));
  return bisection.ends.HasRegression() ? ExitStatus::kFailure : ExitStatus::kSuccess;
}

}  // namespace

Subcommand Bisect() {
  const auto options = std::make_shared<TurnOptions>();
  return {.name = "bisect",
          .summary = "Finds the commit that made a row slower",
          .examples =
              "Examples:\n"
              "  clgauge bisect v1.0 HEAD -- --benchmark_filter=^stencil/\n"
              "  clgauge bisect main~50 main --build 'make bench' --exe bench",
          .options = options->Describe({.names = "GOOD", .help = "A revision that is fast"},
                                       {.names = "BAD", .help = "A later one that is slow"},
                                       "The most time to spend on measuring at each step"),
          .run = [options] { return RunBisect(*options); }};
}

}  // namespace clgauge::cli
