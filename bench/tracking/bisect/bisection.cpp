#include "tracking/bisect/bisection.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "support/terminal.h"
#include "support/text.h"
#include "support/units.h"
#include "tracking/ab/paired_runs.h"
#include "tracking/benchmark/builder.h"
#include "tracking/benchmark/row_filter.h"

namespace clgauge::tracking {
namespace {

using Rows = std::vector<const RowComparison*>;

// From GOOD to BAD, each a parent of the next.
std::vector<Commit> LineOf(const Repository& repository, const std::string& good_name,
                           const std::string& bad_name) {
  const Commit good = repository.Resolve(good_name);
  const Commit bad = repository.Resolve(bad_name);
  if (good == bad) throw UsageError("{} and {} are the same commit", good_name, bad_name);
  std::vector<Commit> line = repository.Line(good, bad);
  if (line.empty()) throw UsageError("GOOD ({}) is not an ancestor of BAD ({})", good_name, bad_name);
  line.insert(line.begin(), good);
  return line;
}

Rows SlowerRowsSurestFirst(const Comparison& comparison) {
  Rows slower;
  for (const RowComparison& row : comparison.rows) {
    if (row.verdict == Verdict::kSlower && !row.ignored) slower.push_back(&row);
  }
  std::ranges::stable_sort(slower, std::greater(),
                           [](const RowComparison* row) { return row->estimate->Low(); });
  return slower;
}

PairingOptions Narrowed(PairingOptions options, const Rows& rows, double threshold) {
  std::vector<std::string> benchmarks(rows.size());
  std::ranges::transform(rows, benchmarks.begin(), &RowComparison::benchmark);
  if (options.takes_benchmark_flags)
    options.flags = WithOnlyRows(options.flags, options.rules.WithFormerNames(benchmarks));
  options.rules.threshold = threshold;
  return options;
}

// A commit is bad if `row` is slower than GOOD's by more than the threshold.
Mark Measure(const Commit& commit, Builder& builder, const Contender& good, const std::string& row,
             const PairingOptions& options) try {
  const Comparison comparison = CompareInPairs(good, ContenderOf(builder.Build(commit)), options);
  const RowComparison* measured = comparison.Find(row);
  if (measured == nullptr || !measured->estimate) {
    Note(fmt::format("skipped  {}: it does not time the row", OneLine(commit.Describe())));
    return Mark::kUnusable;
  }
  const double ratio = measured->estimate->Ratio();
  const bool is_bad = ratio > 1 + options.rules.threshold;
  Note(fmt::format("{:<7}  {}: {}", is_bad ? "bad" : "good", OneLine(commit.Describe()), FormatRatio(ratio)));
  return is_bad ? Mark::kBad : Mark::kGood;
} catch (const UsageError& error) {
  Note(fmt::format("skipped  {}: {}", OneLine(commit.Describe()), OneLine(Split(error.what(), '\n')[0])));
  return Mark::kUnusable;
}

}  // namespace

Boundary FindBoundary(std::size_t last, const std::function<Mark(std::size_t)>& test) {
  Boundary boundary{0, last};
  std::vector<std::size_t> untried(last - 1);
  std::iota(untried.begin(), untried.end(), 1);
  // Commits that do not build come in stretches, so each failure sends the next test further aside.
  constexpr std::array kAims{0.5, 0.25, 0.75};
  std::size_t failures = 0;
  while (!untried.empty()) {
    const double aim = kAims[failures % kAims.size()];
    const auto place =
        untried.begin() + static_cast<std::ptrdiff_t>(aim * static_cast<double>(untried.size()));
    const Mark found = test(*place);
    failures = found == Mark::kUnusable ? failures + 1 : 0;
    if (found == Mark::kGood) boundary.last_good = *place;
    if (found == Mark::kBad) boundary.first_bad = *place;
    untried.erase(found == Mark::kGood ? untried.begin() : place,
                  found == Mark::kBad ? untried.end() : place + 1);
  }
  return boundary;
}

Bisection Bisect(const std::string& good_name, const std::string& bad_name, const Project& project) {
  const PairingOptions options = PairingOptions::Of(project);
  const Repository repository = project.RequireRepository();
  const std::vector<Commit> line = LineOf(repository, good_name, bad_name);
  Builder builder(repository, project.RequireRecipe());
  Contender good = ContenderOf(builder.Build(line.front()));
  Bisection bisection{.ends = CompareInPairs(good, ContenderOf(builder.Build(line.back())), options)};
  const Rows slower = SlowerRowsSurestFirst(bisection.ends);
  if (slower.empty()) return bisection;

  bisection.row = slower.front()->name;
  const double ratio = slower.front()->estimate->Ratio();
  Note(fmt::format("Following {}, at {}, through {} commits", OneLine(bisection.row), FormatRatio(ratio),
                   line.size() - 1));
  const double halfway = std::sqrt(ratio) - 1;
  const PairingOptions search = Narrowed(options, {slower.front()}, halfway);
  const auto [last_good, first_bad] = FindBoundary(line.size() - 1, [&](std::size_t at) {
    return Measure(line[at], builder, good, bisection.row, search);
  });
  bisection.last_good = line[last_good];
  bisection.suspects.assign(line.begin() + std::ptrdiff_t(last_good) + 1,
                            line.begin() + std::ptrdiff_t(first_bad) + 1);

  // A fresh measurement, so that no mistake of the search can name a commit.
  if (last_good > 0) {
    good = nullptr;  // frees its checkout for the next build
    good = ContenderOf(builder.Build(line[last_good]));
  }
  bisection.across = CompareInPairs(good, ContenderOf(builder.Build(line[first_bad])),
                                    Narrowed(options, slower, std::min(options.rules.threshold, halfway)));
  const RowComparison* confirmed = bisection.across.Find(bisection.row);
  if (confirmed == nullptr || confirmed->verdict != Verdict::kSlower) {
    bisection.outcome = Bisection::Outcome::kUnconfirmed;
  } else {
    bisection.outcome =
        bisection.suspects.size() == 1 ? Bisection::Outcome::kFound : Bisection::Outcome::kUnusable;
  }
  return bisection;
}

}  // namespace clgauge::tracking
