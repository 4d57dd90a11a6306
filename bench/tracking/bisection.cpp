#include "tracking/bisection.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <numeric>

#include "support/terminal.h"
#include "support/text.h"
#include "support/units.h"
#include "tracking/row_filter.h"

namespace clgauge::tracking {
namespace {

std::vector<std::string> SlowerRowsSurestFirst(const Comparison& comparison) {
  std::vector<const RowComparison*> slower;
  for (const RowComparison& row : comparison.rows) {
    if (row.verdict == Verdict::kSlower && !row.ignored) slower.push_back(&row);
  }
  std::ranges::stable_sort(slower, std::greater(),
                           [](const RowComparison* row) { return row->estimate->Low(); });
  std::vector<std::string> names;
  std::ranges::transform(slower, std::back_inserter(names), &RowComparison::name);
  return names;
}

TurnPlan Narrowed(TurnPlan plan, const std::vector<std::string>& rows, double threshold) {
  plan.flags = WithOnlyRows(plan.flags, rows);
  plan.rules.threshold = threshold;
  return plan;
}

// A commit is bad if `row` is slower than GOOD's by more than the plan's threshold.
Probe Measure(const Commit& commit, Builder& builder, const Contender& good, const std::string& row,
              const TurnPlan& plan) try {
  const Comparison comparison = CompareInTurns(good, ContenderOf(builder.Build(commit)), plan);
  const RowComparison* measured = comparison.Find(row);
  if (measured == nullptr || !measured->estimate) {
    Note(fmt::format("skipped  {}: it does not time the row", OneLine(commit.Describe())));
    return Probe::kUnusable;
  }
  const double ratio = measured->estimate->Ratio();
  const bool is_bad = ratio > 1 + plan.rules.threshold;
  Note(fmt::format("{:<7}  {}: {}", is_bad ? "bad" : "good", OneLine(commit.Describe()), FormatRatio(ratio)));
  return is_bad ? Probe::kBad : Probe::kGood;
} catch (const UsageError& error) {
  Note(fmt::format("skipped  {}: {}", OneLine(commit.Describe()), OneLine(Split(error.what(), '\n')[0])));
  return Probe::kUnusable;
}

}  // namespace

Boundary FindBoundary(std::size_t last, const std::function<Probe(std::size_t)>& probe) {
  Boundary boundary{0, last};
  std::vector<std::size_t> untried(last - 1);
  std::iota(untried.begin(), untried.end(), 1);
  // Commits that do not build come in stretches, so each failure sends the next probe further aside.
  constexpr std::array kAims{0.5, 0.25, 0.75};
  std::size_t failures = 0;
  while (!untried.empty()) {
    const double aim = kAims[failures % kAims.size()];
    const auto place =
        untried.begin() + static_cast<std::ptrdiff_t>(aim * static_cast<double>(untried.size()));
    const Probe found = probe(*place);
    failures = found == Probe::kUnusable ? failures + 1 : 0;
    if (found == Probe::kGood) boundary.last_good = *place;
    if (found == Probe::kBad) boundary.first_bad = *place;
    untried.erase(found == Probe::kGood ? untried.begin() : place,
                  found == Probe::kBad ? untried.end() : place + 1);
  }
  return boundary;
}

Bisection Bisect(const std::vector<Commit>& line, Builder& builder, const TurnPlan& plan) {
  Contender good = ContenderOf(builder.Build(line.front()));
  Bisection bisection{.ends = CompareInTurns(good, ContenderOf(builder.Build(line.back())), plan)};
  const std::vector<std::string> slower = SlowerRowsSurestFirst(bisection.ends);
  if (slower.empty()) return bisection;

  bisection.row = slower.front();
  const double ratio = bisection.ends.Find(bisection.row)->estimate->Ratio();
  Note(fmt::format("Following {}, at {}, through {} commits", OneLine(bisection.row), FormatRatio(ratio),
                   line.size() - 1));
  const double halfway = std::sqrt(ratio) - 1;
  const TurnPlan search = Narrowed(plan, {bisection.row}, halfway);
  const auto [last_good, first_bad] = FindBoundary(line.size() - 1, [&](std::size_t at) {
    return Measure(line[at], builder, good, bisection.row, search);
  });
  bisection.suspects.assign(line.begin() + std::ptrdiff_t(last_good) + 1,
                            line.begin() + std::ptrdiff_t(first_bad) + 1);

  // A fresh measurement, so that no mistake of the search can name a commit.
  if (last_good > 0) {
    good = nullptr;  // frees its checkout for the next build
    good = ContenderOf(builder.Build(line[last_good]));
  }
  bisection.step = CompareInTurns(good, ContenderOf(builder.Build(line[first_bad])),
                                  Narrowed(plan, slower, std::min(plan.rules.threshold, halfway)));
  const RowComparison* confirmed = bisection.step.Find(bisection.row);
  if (confirmed == nullptr || confirmed->verdict != Verdict::kSlower) {
    bisection.outcome = Bisection::Outcome::kUnconfirmed;
  } else {
    bisection.outcome =
        bisection.suspects.size() == 1 ? Bisection::Outcome::kFound : Bisection::Outcome::kUnusable;
  }
  return bisection;
}

}  // namespace clgauge::tracking
