#include "output/tracking/bisection.h"

#include <algorithm>

#include <fmt/format.h>

#include "output/tracking/comparison_data.h"
#include "output/tracking/next_command.h"
#include "support/joined.h"

namespace clgauge::output {
namespace {

using tracking::Bisection;
using tracking::Commit;
using Outcome = Bisection::Outcome;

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

std::vector<Passage> Remarks(const Bisection& bisection, const std::string& good, const std::string& bad,
                             const tracking::Project& project) {
  const auto command = [&](const std::string& last, const tracking::RowComparison& row) {
    return Passage{Passage::Kind::kCode, BisectCommand(good, last, row.benchmark, project)};
  };
  std::vector<Passage> remarks;
  if (bisection.outcome == Outcome::kUnusable) {
    for (const Commit& commit : bisection.suspects) remarks.push_back(Statement(commit.Describe()));
  }
  if (bisection.outcome != Outcome::kFound) return remarks;
  const tracking::Repository repository = project.RequireRepository();
  const Commit& culprit = bisection.suspects[0];
  if (culprit.parents.size() > 1 &&
      !repository.Line(repository.Resolve(good), {culprit.parents[1]}).empty()) {
    remarks.insert(remarks.end(),
                   {Paragraph("It is a merge. To look inside:"),
                    command(tracking::ShortHash(culprit.parents[1]), *bisection.ends.Find(bisection.row))});
  }
  const auto is_unexplained = [&](const tracking::RowComparison& row) {
    if (row.verdict != tracking::Verdict::kSlower || row.ignored) return false;
    const tracking::RowComparison* here = bisection.across.Find(row.name);
    return here == nullptr || here->verdict != tracking::Verdict::kSlower;
  };
  if (const auto other = std::ranges::find_if(bisection.ends.rows, is_unexplained);
      other != bisection.ends.rows.end()) {
    remarks.insert(
        remarks.end(),
        {Paragraph(fmt::format("It does not explain {} of the slower rows. For the worst of those:",
                               std::ranges::count_if(bisection.ends.rows, is_unexplained))),
         command(bad, *other)});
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

}  // namespace

std::string BisectionText(const Bisection& bisection, const std::string& good, const std::string& bad,
                          const tracking::Project& project, const Presentation& presentation) {
  const tracking::Comparison& evidence = bisection.IsLocated() ? bisection.across : bisection.ends;
  if (presentation.format == Format::kJson) return AsJson(bisection, evidence);
  std::vector<std::string> sides{"bisect", good, bad};
  if (bisection.IsLocated()) {
    const Commit& last = bisection.suspects.back();
    sides = {"ab", tracking::ShortHash(bisection.last_good.hash), tracking::ShortHash(last.hash)};
  }
  const Section conclusion{.passages = Joined({{Statement(Conclusion(bisection), Style::kBold)},
                                               Remarks(bisection, good, bad, project)})};
  return TextOf(
      Joined({{conclusion},
              ComparisonSections(evidence, presentation.all_rows, LongerCommand(sides, evidence, project))}),
      presentation.format);
}

}  // namespace clgauge::output
