#include "output/winners.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "support/text.h"
#include "support/units.h"

namespace clgauge {
namespace {

std::string Margins(const Reading& winner, const std::vector<Reading>& all) {
  std::vector<std::string> margins;
  for (const Reading& other : all) {
    if (&other == &winner || !other.is_timed()) continue;
    margins.push_back(
        fmt::format("{} than {}", FormatSpeedup(other.seconds / winner.seconds), other.id.variant));
  }
  return Join(margins, ", ");
}

// The points are in the planned order, so the last is the largest.
std::string NameWinner(const std::vector<std::vector<Reading>>& contests) {
  const Reading& winner = *Fastest(contests.back());
  const std::string at = contests.size() > 1 ? " at " + winner.id.point.Prose() : "";
  std::string text =
      fmt::format("{} is the fastest{}: {}.", winner.id.variant, at, Margins(winner, contests.back()));
  if (contests.size() == 1) return text;
  const auto wins = std::ranges::count(contests, winner.id.variant,
                                       [](const auto& readings) { return Fastest(readings)->id.variant; });
  return fmt::format("{} It wins at {} of {} points.", text, wins, contests.size());
}

}  // namespace

std::vector<FamilyAnswer> NameWinners(const Run& run) {
  std::map<std::size_t, std::vector<Reading>> by_problem;
  for (const RunRow& row : run.rows) by_problem[row.problem].push_back(run.Read(row));
  std::map<std::string, std::vector<std::vector<Reading>>> contests;
  for (auto& [problem, readings] : by_problem) {
    if (const Reading* fastest = Fastest(readings)) contests[fastest->id.family].push_back(readings);
  }
  std::vector<FamilyAnswer> findings;
  findings.reserve(contests.size());
  for (const auto& [family, of_family] : contests) findings.push_back({family, NameWinner(of_family)});
  return findings;
}

}  // namespace clgauge
