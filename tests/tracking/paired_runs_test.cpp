#include "tracking/ab/paired_runs.h"

#include <algorithm>
#include <set>

#include <benchmark/benchmark.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "stats/paired.h"
#include "tests/tracking/made_up.h"
#include "tracking/benchmark/row_filter.h"
#include "tracking/bisect/bisection.h"

namespace clgauge::tracking {
namespace {

using test::Noise;
using test::RowName;
using test::Scaled;
using test::Suite;
using Flags = std::vector<std::string>;

constexpr std::string_view kFilterFlag = "--benchmark_filter=";

// A program that obeys its filter, and counts how often each row runs.
struct Program {
  test::Times times;
  Noise* noise = nullptr;
  std::map<std::string, int> runs;

  results::Document operator()(const Flags& flags, double /*timeout_seconds*/) {
    test::Times selected = times;
    if (flags.back().starts_with(kFilterFlag)) {
      if (flags.back() != flag) filter = Pattern((flag = flags.back()).substr(kFilterFlag.size()));
      std::erase_if(selected, [&](const auto& row) { return !filter.IsFoundIn(row.first); });
    }
    for (const auto& row : selected) ++runs[row.first];
    return noise->Run(selected);
  }

  std::string flag;
  Pattern filter{""};
};

TEST(PairedRuns, StopSpendingOnRowsThatAreDecided) {
  Noise noise(0.02, 1);
  Program before{Suite(3), &noise};
  Program after{Scaled(Scaled(Suite(3), RowName(0), 2), RowName(1), 1.065), &noise};
  const Comparison comparison = CompareInPairs(std::ref(before), std::ref(after), {.seed = 1});
  EXPECT_EQ(comparison.Find(RowName(0))->verdict, Verdict::kSlower);
  EXPECT_EQ(comparison.Find(RowName(1))->verdict, Verdict::kSlower);
  EXPECT_EQ(comparison.Find(RowName(2))->verdict, Verdict::kSame);
  EXPECT_LE(after.runs[RowName(0)], 10);
  EXPECT_GT(after.runs[RowName(1)], after.runs[RowName(2)]);
  EXPECT_EQ(before.runs, after.runs);
}

// With no threshold, only the interval stands between noise and an alarm, at every look.
TEST(PairedRuns, RaiseAtMostOneFalseAlarmInTwenty) {
  constexpr unsigned kTrials = 200;
  unsigned alarms = 0;
  Noise noise(0.2, 1);
  for (unsigned seed = 0; seed < kTrials; ++seed) {
    const Program program{Suite(2), &noise};
    alarms += CompareInPairs(program, program, {.rules = {.threshold = 0}, .seed = seed}).HasRegression();
  }
  EXPECT_LE(alarms, kTrials / 20);
}

TEST(PairedRuns, CancelAMachineThatSlowsDown) {
  Noise noise(0.01, 1);
  double load = 1;
  const Contender program = [&](const Flags&, double) { return noise.Run({{"a", load *= 1.02}}); };
  EXPECT_EQ(CompareInPairs(program, program, {.seed = 1}).rows[0].verdict, Verdict::kSame);
}

TEST(PairedRuns, GoOnWithoutAFilterThatTheProgramCannotTake) {
  Noise noise(0.02, 1);
  const auto picky = [&](const test::Times& times) -> Contender {
    return [&noise, times](const Flags& flags, double) {
      if (flags.back().starts_with(kFilterFlag)) throw ProcessFailure("no match");
      return noise.Run(times);
    };
  };
  const Comparison comparison =
      CompareInPairs(picky(Suite(2)), picky(Scaled(Suite(2), RowName(0), 3)), {.seed = 1});
  EXPECT_EQ(comparison.Find(RowName(1))->verdict, Verdict::kSame);
}

TEST(PairedRuns, TakeADeathOfNewForARegressionAndOneOfOldForBadInput) {
  Noise noise(0.02, 1);
  for (const int good_runs : {0, 3}) {
    const Contender dying = [&, runs = 0](const Flags&, double) mutable {
      if (runs++ == good_runs) throw ProcessTimeout("hung");
      return noise.Run(Suite(2));
    };
    const Comparison comparison = CompareInPairs(Program{Suite(2), &noise}, Contender(dying), {});
    EXPECT_EQ(comparison.rows[1].verdict, Verdict::kFailed);
    EXPECT_TRUE(comparison.HasRegression());
    EXPECT_THROW(CompareInPairs(Contender(dying), Program{Suite(2), &noise}, {}), UsageError);
  }
}

TEST(PairedRuns, CallRowsAddedThatOldDoesNotHave) {
  Noise noise(0.02, 1);
  const Contender without = [](const Flags&, double) -> results::Document { throw NoRowSelected("none"); };
  const Comparison comparison = CompareInPairs(without, Program{Suite(1), &noise}, {});
  EXPECT_EQ(comparison.rows.at(0).verdict, Verdict::kAdded);
  EXPECT_FALSE(comparison.HasRegression());
  EXPECT_THROW(CompareInPairs(without, without, {}), UsageError);
  EXPECT_TRUE(CompareInPairs(Program{Suite(1), &noise}, without, {}).HasRegression());
}

TEST(PairedRuns, SelectARenamedRowUnderBothNames) {
  Noise noise(0.02, 1);
  Program before{{{"old", 1}, {"gains", 9}}, &noise};
  Program after{{{"new", 1.065}, {"gains", 1}}, &noise};
  const Comparison comparison =
      CompareInPairs(std::ref(before), std::ref(after), {.rules = {.renamed = {{"old", "new"}}}, .seed = 1});
  EXPECT_EQ(comparison.Find("new")->verdict, Verdict::kSlower);
  EXPECT_GT(before.runs["old"], before.runs["gains"]);
}

TEST(PairedRuns, DoNotBlameTheFilterForADeathOfNewAlone) {
  Noise noise(0.02, 1);
  const Contender dying = [&](const Flags& flags, double) {
    if (flags.back().starts_with(kFilterFlag)) throw ProcessDeath("crashed");
    return noise.Run(Scaled(Scaled(Suite(2), RowName(0), 0.2), RowName(1), 1.04));
  };
  EXPECT_TRUE(CompareInPairs(Program{Suite(2), &noise}, dying, {.seed = 1}).HasRegression());
}

TEST(PairedRuns, PassAProfiledProgramItsOwnArgumentsAlone) {
  Noise noise(0.02, 1);
  const auto program = [&](double factor) -> Contender {
    return [&noise, factor](const Flags& flags, double) {
      EXPECT_EQ(flags, Flags{"input"});
      return noise.Run(Scaled(Suite(2), RowName(0), factor));
    };
  };
  EXPECT_TRUE(CompareInPairs(program(1), program(3), {.flags = {"input"}, .takes_benchmark_flags = false})
                  .HasRegression());
}

RC_GTEST_PROP(PairedEstimate, SwappingSidesInvertsIt, (unsigned seed)) {
  Noise noise(0.1, seed);
  const int pairs = *rc::gen::inRange<int>(stats::kFewestPairs, 40);
  const std::vector<double> one = Reduce(noise.Run({{"a", 1}}, pairs)).rows.at("a").seconds;
  const std::vector<double> other = Reduce(noise.Run({{"a", 2}}, pairs)).rows.at("a").seconds;
  RC_ASSERT(std::abs(stats::EstimatePaired(one, other, 0.01).Low() *
                         stats::EstimatePaired(other, one, 0.01).High() -
                     1) < 1e-9);
}

// The names of the rows that Google Benchmark itself selects from `rows` with `flag`.
std::set<std::string> Selected(const std::set<std::string>& rows, const std::string& flag) {
  struct Collector : benchmark::BenchmarkReporter {
    bool ReportContext(const Context& /*context*/) override { return true; }
    void ReportRuns(const std::vector<Run>& runs) override { names.insert(runs[0].run_name.function_name); }
    std::set<std::string> names;
  } collector;
  for (const std::string& row : rows) {
    benchmark::RegisterBenchmark(row.c_str(), [](benchmark::State& state) { state.SkipWithError("unused"); });
  }
  benchmark::RunSpecifiedBenchmarks(&collector, flag.substr(kFilterFlag.size()));
  benchmark::ClearRegisteredBenchmarks();
  return collector.names;
}

RC_GTEST_PROP(Filter, SelectsExactlyItsRows, ()) {
  const auto name = rc::gen::nonEmpty(rc::gen::container<std::string>(
      rc::gen::elementOf(std::string("ab1 -,:/<>\"'.[]\\(){}*+?|^$\xC3\xB6"))));
  const auto wanted = *rc::gen::resize(8, rc::gen::nonEmpty(rc::gen::container<std::set<std::string>>(name)));
  auto all = *rc::gen::resize(8, rc::gen::container<std::set<std::string>>(name));
  all.insert(wanted.begin(), wanted.end());
  RC_ASSERT(Selected(all, *FilterFlag({wanted.begin(), wanted.end()})) == wanted);
}

TEST(Filter, WorksAtItsLongestAndIsLeftOutBeyond) {
  for (const std::string& stem : {std::string(), std::string(4000, 'x')}) {
    Flags rows{stem + "0"};
    for (int more = 1; FilterFlag(rows); ++more) rows.push_back(stem + std::to_string(more));
    EXPECT_EQ(WithOnlyRows({"--benchmark_filter=x"}, rows), Flags{"--benchmark_filter=x"});
    rows.pop_back();
    EXPECT_EQ(Selected({rows.back(), "other"}, *FilterFlag(rows)), std::set{rows.back()});
  }
}

RC_GTEST_PROP(FindBoundary, EnclosesTheCulpritAsTightlyAsCanBe, ()) {
  const auto last = *rc::gen::inRange<std::size_t>(1, 60);
  const auto culprit = *rc::gen::inRange<std::size_t>(1, last + 1);
  const auto broken =
      *rc::gen::container<std::vector<std::size_t>>(rc::gen::inRange<std::size_t>(0, 2 * last));
  const auto is_usable = [&](std::size_t at) {
    return at == 0 || at == last || std::ranges::count(broken, at) == 0;
  };
  std::set<std::size_t> probed{0, last};
  const auto [last_good, first_bad] = FindBoundary(last, [&](std::size_t at) {
    RC_ASSERT(probed.insert(at).second);
    return !is_usable(at) ? Mark::kUnusable : at < culprit ? Mark::kGood : Mark::kBad;
  });
  RC_ASSERT(last_good < culprit && culprit <= first_bad && is_usable(last_good) && is_usable(first_bad));
  for (std::size_t at = last_good + 1; at < first_bad; ++at) RC_ASSERT(!is_usable(at));
}

}  // namespace
}  // namespace clgauge::tracking
