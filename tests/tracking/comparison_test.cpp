#include "tracking/compare/comparison.h"

#include <algorithm>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "support/errors.h"
#include "tests/tracking/made_up.h"

namespace clgauge::tracking {
namespace {

using results::Document;
using Members = results::Fields::Members;
using results::Outcome;
using results::Row;
using test::Noise;
using test::RowName;
using test::Scaled;
using test::Suite;
using testing::DoubleEq;
using testing::ElementsAre;

Comparison CompareDocuments(const Document& before, const Document& after, const Rules& rules = {}) {
  Measurements old_side = Reduce(before, rules);
  Measurements new_side = Reduce(after, rules);
  DropRedundantRates({&old_side, &new_side});
  return Compare(old_side, new_side, rules);
}

// Two sides of any shape, in which a few rows have changed.
std::pair<Document, Document> AnySides() {
  const int rows = *rc::gen::inRange(1, 30);
  Noise noise(*rc::gen::element(0.002, 0.02, 0.2), *rc::gen::arbitrary<unsigned>());
  test::Times changed = Suite(rows);
  for (auto& [name, seconds] : changed) seconds *= *rc::gen::element(1.0, 1.0, 1.0, 1.0, 1.0, 0.3, 1.1, 4.0);
  const Document before = noise.Run(Suite(rows), *rc::gen::inRange(1, 8));
  return {before, noise.Run(changed, *rc::gen::inRange(1, 8))};
}

bool IsClose(double one, double other) { return std::abs(one / other - 1) < 1e-6; }

void AssertAlike(const Comparison& one, const Comparison& other) {
  for (const RowComparison& row : one.rows) {
    const RowComparison& twin = *other.Find(row.name);
    RC_ASSERT(row.verdict == twin.verdict);
    RC_ASSERT(IsClose(row.estimate->Low(), twin.estimate->Low()));
    RC_ASSERT(IsClose(row.estimate->High(), twin.estimate->High()));
  }
}

TEST(Compare, ANoisyHostDoesNotHideASlowerKernel) {
  Noise on_device(0.005, 1);
  Noise on_host(0.2, 2);
  const auto run = [&](const test::Times& kernels) {
    Document document = on_device.Run(kernels);
    document.context.Set("cl_device_type", std::string("gpu"));
    for (Row& row : document.rows) row.fields.Set("clock", std::string("device"));
    for (Row row : on_host.Run(Suite(100)).rows) {
      row.name += "/tbb";
      row.fields.Set("clock", std::string("wall"));
      document.rows.push_back(row);
    }
    return document;
  };
  const Document before = run(Suite(150));
  EXPECT_EQ(CompareDocuments(before, run(Scaled(Suite(150), RowName(7), 1.3))).Find(RowName(7))->verdict,
            Verdict::kSlower);
}

RC_GTEST_PROP(Compare, SwappingSidesInvertsEachRow, ()) {
  const auto [before, after] = AnySides();
  Comparison inverted = CompareDocuments(after, before);
  for (RowComparison& row : inverted.rows) {
    std::swap(row.estimate->old_seconds, row.estimate->new_seconds);
    if (row.verdict == Verdict::kSlower || row.verdict == Verdict::kFaster) {
      row.verdict = row.verdict == Verdict::kSlower ? Verdict::kFaster : Verdict::kSlower;
    }
  }
  AssertAlike(CompareDocuments(before, after), inverted);
}

RC_GTEST_PROP(Compare, ScaleAndOrderDoNotMatter, (unsigned seed)) {
  auto [before, after] = AnySides();
  const Comparison plain = CompareDocuments(before, after);
  for (Document* side : {&before, &after}) {
    std::ranges::shuffle(side->rows, std::mt19937(seed));
    for (Row& row : side->rows) row.real_seconds *= 1000;
  }
  AssertAlike(plain, CompareDocuments(before, after));
}

RC_GTEST_PROP(Compare, RepetitionsAreNoFurtherEvidence, ()) {
  auto [before, after] = AnySides();
  const Comparison plain = CompareDocuments(before, after);
  const std::vector<Row> again = after.rows;
  after.rows.insert(after.rows.end(), again.begin(), again.end());
  AssertAlike(plain, CompareDocuments(before, after));
}

RC_GTEST_PROP(Compare, EachVerdictFollowsFromItsInterval, ()) {
  const auto [before, after] = AnySides();
  for (const RowComparison& row : CompareDocuments(before, after).rows) {
    const stats::Estimate& change = *row.estimate;
    RC_ASSERT((row.verdict == Verdict::kSlower) == (change.Low() > 1 && change.Ratio() > 1.05));
    RC_ASSERT((row.verdict == Verdict::kSame) == (change.Low() >= 1 / 1.05 && change.High() <= 1.05));
    RC_ASSERT((row.verdict == Verdict::kUnsure) == (row.reason != Reason::kNone));
  }
}

TEST(Compare, RaisesAtMostOneFalseAlarmInTwenty) {
  constexpr int kTrials = 400;
  Noise noise(0.08, 1);
  for (const auto& [rows, processes] :
       {std::pair(1, 1), {4, 1}, {12, 1}, {250, 1}, {3, 2}, {40, 3}, {12, 10}}) {
    int alarms = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      alarms += CompareDocuments(noise.Run(Suite(rows), processes), noise.Run(Suite(rows), processes))
                    .HasRegression();
    }
    EXPECT_LE(alarms, kTrials / 20) << rows << " rows, " << processes << " processes";
  }
}

TEST(Compare, FindsWhatStandsOutOfTheNoiseAndPutsItFirst) {
  Noise noise(0.02, 1);
  for (const auto& [processes, factor] : {std::pair(1, 3.0), {2, 1.5}, {10, 1.1}}) {
    const Document after = noise.Run(Scaled(Suite(50), RowName(7), factor), processes);
    const Comparison comparison = CompareDocuments(noise.Run(Suite(50), processes), after);
    EXPECT_EQ(comparison.rows[0].name, RowName(7));
    EXPECT_EQ(std::ranges::count(comparison.rows, Verdict::kSlower, &RowComparison::verdict), 1) << processes;
  }
}

TEST(Compare, ALoneRowThatDoublesInOneProcessIsUnsureButManyAreNot) {
  Noise noise(0.01, 1);
  for (const auto& [rows, slowed] : {std::pair(1, 1), {250, 1}, {250, 20}, {250, 100}, {250, 250}}) {
    test::Times times = Suite(rows);
    for (int row = 0; row < slowed; ++row) times.at(RowName(row)) *= 1.9;
    const Comparison comparison = CompareDocuments(noise.Run(Suite(rows)), noise.Run(times));
    EXPECT_EQ(std::ranges::count(comparison.rows, Verdict::kSlower, &RowComparison::verdict),
              slowed == 1 ? 0 : slowed);
    EXPECT_EQ(comparison.MayHideRegression(comparison.rows[0]), slowed == 1);
  }
}

TEST(Compare, GainsInAnyNumberOfRowsDoNotHideALoss) {
  Noise noise(0.01, 1);
  for (const auto& [processes, loss] : {std::pair(1, 3.0), {3, 1.4}, {10, 1.2}}) {
    for (const int gainers : {5, 10, 15, 18}) {
      test::Times times = Scaled(Suite(20), RowName(19), loss);
      for (int row = 0; row < gainers; ++row) times.at(RowName(row)) /= 1.2 + 0.3 * row;
      const Comparison comparison =
          CompareDocuments(noise.Run(Suite(20), processes), noise.Run(times, processes));
      EXPECT_EQ(comparison.Find(RowName(19))->verdict, Verdict::kSlower) << processes << ", " << gainers;
      EXPECT_NE(comparison.Find(RowName(18))->verdict, Verdict::kSlower) << processes << ", " << gainers;
    }
  }
}

TEST(Compare, TakesTimeOffTheCpuForNoiseUntilMoreProcessesShowIt) {
  Noise noise(0.01, 1);
  const auto verdict = [&](int processes, double cpu_share) {
    Document before = noise.Run(Suite(20), processes);
    Document after = noise.Run(Scaled(Suite(20), RowName(0), 4), processes);
    for (Row& row : before.rows) row.cpu_seconds = row.real_seconds;
    for (Row& row : after.rows) row.cpu_seconds = row.real_seconds * (row.name == RowName(0) ? cpu_share : 1);
    return CompareDocuments(before, after).Find(RowName(0))->verdict;
  };
  EXPECT_EQ(verdict(1, 1), Verdict::kSlower);
  EXPECT_EQ(verdict(1, 0.25), Verdict::kUnsure);
  EXPECT_EQ(verdict(3, 0.25), Verdict::kSlower);
}

TEST(Compare, JudgesTheMetricsThatAreNamed) {
  Noise noise(0.01, 1);
  const auto run = [&](int processes, double cpu_seconds, double allocations, double hits) {
    Document document = noise.Run({{"a", 1}}, processes);
    for (Row& row : document.rows) {
      row.cpu_seconds = cpu_seconds * row.real_seconds;
      row.fields.Merge(results::Fields(Members{{"allocations", allocations}, {"hits", hits}}));
    }
    return document;
  };
  const Rules rules{.metrics = {{"cpu_time"}, {"allocations"}, {"hits", true}}};
  const auto slower = [&](const Document& before, const Document& after) {
    std::vector<std::string> names;
    for (const RowComparison& row : CompareDocuments(before, after, rules).rows) {
      if (row.IsRegression()) names.push_back(row.name);
    }
    return names;
  };
  EXPECT_FALSE(CompareDocuments(run(9, 0.1, 1, 9), run(9, 0.9, 9, 1)).HasRegression());
  EXPECT_THAT(slower(run(9, 0.1, 0, 9), run(9, 0.15, 0, 9)), ElementsAre("a [cpu_time]"));
  EXPECT_THAT(slower(run(1, 1, 0, 9), run(1, 1, 1, 20)), ElementsAre("a [allocations]"));
  EXPECT_THAT(slower(run(1, 1, 10, 9), run(1, 1, 11, 9)), ElementsAre("a [allocations]"));
  EXPECT_THAT(slower(run(2, 1, 9, 0.9), run(2, 1, 0, 0.8)), ElementsAre("a [hits]"));
  EXPECT_THAT(slower(run(1, 1, 123456, 9), run(1, 1, 134567, 9)), ElementsAre());  // this one may be noisy
}

TEST(Compare, FailsWhereMostRowsAreGoneButNotForThoseThatWentLongAgo) {
  Noise noise(0.01, 1);
  const Document before = noise.Run(Suite(10));
  EXPECT_TRUE(CompareDocuments(before, noise.Run(Suite(4))).HasRegression());
  EXPECT_FALSE(CompareDocuments(before, noise.Run(Suite(5))).HasRegression());
  EXPECT_FALSE(CompareDocuments(before, noise.Run(Suite(1)), {.allows_removed = true}).HasRegression());
  EXPECT_FALSE(
      CompareDocuments(before, noise.Run(Suite(1)), {.ignored = {Pattern("[1-9]")}}).HasRegression());
  Measurements record;
  record.Add(Reduce(before));
  record.Add(Reduce(noise.Run(Suite(1), 3)));
  EXPECT_FALSE(Compare(record, Reduce(noise.Run(Suite(1))), {}).HasRegression());
}

TEST(Compare, FollowsARenamedRow) {
  Noise noise(0.002, 1);
  const Document before = noise.Run({{"first/8", 1}, {"firstly", 1}}, 10);
  const Document after = noise.Run({{"third/8", 2}, {"firstly", 1}}, 10);
  EXPECT_TRUE(CompareDocuments(before, after).IsInconclusive());
  const Rules rules{.renamed = {{"first", "second"}, {"second", "third"}}};
  const Comparison comparison = CompareDocuments(before, after, rules);
  ASSERT_EQ(comparison.rows.size(), 2);
  EXPECT_EQ(comparison.Find("third/8")->verdict, Verdict::kSlower);
  EXPECT_THAT(rules.WithFormerNames({"third/8"}), ElementsAre("third/8", "second/8", "first/8"));
}

TEST(Compare, ATrifleDoesNotMakeALargeGainInconclusive) {
  const auto is_inconclusive = [](const std::string& whole, double part_seconds, double part_ratio) {
    Noise none(0, 1);
    const Measurements side = Reduce(none.Run({{whole, 1.1234567891}, {"part", 1.1234567891}}));
    return Compare(side, side, {},
                   {{whole, {1.1, 0.1, 0.05}}, {"part", {part_seconds, part_ratio * part_seconds, 0.5}}})
        .IsInconclusive();
  };
  EXPECT_FALSE(is_inconclusive("run/total", 3e-4, 1.2));
  EXPECT_TRUE(is_inconclusive("run/total", 0.1, 1.2));
  EXPECT_FALSE(is_inconclusive("another", 3e-4, 1));
  EXPECT_TRUE(is_inconclusive("another", 3e-4, 1.2));
}

TEST(Compare, HoldsEachRowAgainstItsOwnRecord) {
  Noise noise(0.02, 1);
  Measurements record;
  for (int run = 0; run < 60; ++run)
    record.Add(Reduce(noise.Run(Scaled(Suite(100), RowName(0), run % 20 == 7 ? 2 : 1))));
  record.Add(Reduce({.rows = {{.name = RowName(1), .outcome = Outcome::kFailed}}}));
  const Document today = noise.Run(Scaled(Scaled(Suite(100), RowName(0), 2), RowName(1), 2));
  const Comparison comparison = Compare(record, Reduce(today), {});
  EXPECT_EQ(comparison.Find(RowName(0))->verdict, Verdict::kUnsure);
  EXPECT_EQ(comparison.Find(RowName(1))->verdict, Verdict::kSlower);
}

TEST(Compare, HoldsARowAgainstItsPresentLevel) {
  Noise noise(0.02, 1);
  Measurements record;
  for (int run = 0; run < 60; ++run)
    record.Add(Reduce(noise.Run(Scaled(Suite(20), RowName(0), run < 40 ? 2 : 1))));
  EXPECT_TRUE(Compare(record, Reduce(noise.Run(Scaled(Suite(20), RowName(0), 2))), {}).HasRegression());
}

TEST(Compare, JudgesARateOnlyWhereItSaysMoreThanTheTime) {
  Noise noise(0.01, 1);
  const auto run = [&](double factor) {
    Document document = noise.Run({{"fixed duration", 1}, {"fixed work", factor}}, 10);
    for (Row& row : document.rows) {
      row.fields.Set("items_per_second", (row.name == "fixed work" ? 1 : 1 / factor) / row.real_seconds);
    }
    return document;
  };
  const Comparison comparison = CompareDocuments(run(1), run(1.5));
  ASSERT_EQ(comparison.rows.size(), 3);
  EXPECT_EQ(comparison.Find("fixed duration")->verdict, Verdict::kSame);
  const RowComparison& rate = *comparison.Find("fixed duration [1/items_per_second]");
  EXPECT_EQ(rate.verdict, Verdict::kSlower);
  EXPECT_EQ(rate.benchmark, "fixed duration");
}

TEST(Compare, DoesNotTakeAChangedOptionForAChangedSource) {
  const auto setup = [](const char* hash, const char* options) {
    return results::Fields(Members{{"source_hash", hash}, {"build_options", options}});
  };
  EXPECT_THAT(ChangedSetup(setup("a", "-DN=1"), setup("b", "-DN=2")),
              ElementsAre(testing::Key("build_options")));
  EXPECT_THAT(ChangedSetup(setup("a", "-DN=1"), setup("b", "-DN=1")),
              ElementsAre(testing::Key("source_hash")));
}

TEST(Compare, AllowsForDriftThatTheOtherRowsShow) {
  Noise steady(0.002, 1);
  test::Times drifted;
  for (const Row& row : Noise(0.03, 2).Run(Suite(100)).rows) drifted[row.name] = row.real_seconds;
  const Comparison comparison = CompareDocuments(steady.Run(Suite(100), 10), steady.Run(drifted, 10));
  EXPECT_GT(comparison.rows[0].estimate->Ratio(), 1.05);
  EXPECT_FALSE(comparison.HasRegression());
}

TEST(Compare, AllowsForWholeNanoseconds) {
  Noise none(0, 1);
  EXPECT_EQ(CompareDocuments(none.Run({{"a", 2e-9}}, 9), none.Run({{"a", 3e-9}}, 9)).rows[0].verdict,
            Verdict::kUnsure);
  EXPECT_EQ(CompareDocuments(none.Run({{"a", 2.1e-9}}, 9), none.Run({{"a", 3.1e-9}}, 9)).rows[0].verdict,
            Verdict::kSlower);
}

TEST(Compare, JudgesRowsWithoutTwoTimes) {
  const Row timed{.name = "a", .real_seconds = 1, .fields = results::Fields(Members{{"clock", "device"}})};
  const Row by_wall{.name = "a", .real_seconds = 9, .fields = results::Fields(Members{{"clock", "wall"}})};
  const Row failed{.name = "a", .outcome = Outcome::kFailed};
  const Row skipped{.name = "a", .outcome = Outcome::kSkipped};
  const auto judge = [](const std::vector<Row>& before, const std::vector<Row>& after,
                        const char* device = "") {
    const Comparison comparison = CompareDocuments(
        {.rows = before}, {.context = results::Fields(Members{{"cl_device", device}}), .rows = after});
    EXPECT_FALSE(comparison.rows[0].estimate);
    return std::pair(comparison.rows[0].verdict, comparison.HasRegression());
  };
  EXPECT_EQ(judge({timed}, {timed, failed}), std::pair(Verdict::kFailed, true));
  EXPECT_EQ(judge({timed}, {skipped}), std::pair(Verdict::kFailed, true));
  EXPECT_EQ(judge({timed}, {skipped}, "other"), std::pair(Verdict::kRemoved, false));
  EXPECT_EQ(judge({failed}, {failed}), std::pair(Verdict::kFailed, false));
  EXPECT_EQ(judge({}, {failed}), std::pair(Verdict::kFailed, false));
  EXPECT_EQ(judge({failed}, {timed}), std::pair(Verdict::kAdded, false));
  EXPECT_EQ(judge({timed}, {}), std::pair(Verdict::kRemoved, true));
  EXPECT_EQ(judge({timed}, {by_wall}), std::pair(Verdict::kUnsure, false));
  EXPECT_EQ(judge({timed}, {{.name = "a"}}), std::pair(Verdict::kUnsure, false));
}

TEST(Reduce, TakesOneTimeForEachProcessAndFallsBackOnAggregates) {
  const auto in_process = [](double process, double seconds) {
    return Row{
        .name = "a", .real_seconds = seconds, .fields = results::Fields(Members{{"process", process}})};
  };
  const Measurements measurements = Reduce({.rows = {in_process(1, 5),
                                                     in_process(0, 1),
                                                     in_process(0, 2),
                                                     in_process(0, 9),
                                                     {.name = "a", .aggregate = "mean", .real_seconds = 4},
                                                     {.name = "b", .aggregate = "mean", .real_seconds = 7},
                                                     {.name = "b", .aggregate = "median", .real_seconds = 6},
                                                     {.name = "c", .aggregate = "RMS", .real_seconds = 1}}});
  EXPECT_EQ(measurements.rows.size(), 2);
  EXPECT_THAT(measurements.rows.at("a").seconds, ElementsAre(2, 5));
  EXPECT_THAT(measurements.rows.at("b").seconds, ElementsAre(6));
}

TEST(Reduce, TellsNamesakesApartByTheirOrder) {
  const auto namesake = [](double family, double seconds) {
    return Row{
        .name = "a", .real_seconds = seconds, .fields = results::Fields(Members{{"family_index", family}})};
  };
  const Measurements measurements = Reduce({.rows = {namesake(12, 7), namesake(3, 1), namesake(12, 9)}});
  EXPECT_THAT(measurements.rows.at("a").seconds, ElementsAre(1));
  EXPECT_THAT(measurements.rows.at("a #2").seconds, ElementsAre(8));
}

TEST(Reduce, TellsNamesakesApartInFilesWithoutIndices) {
  const auto medians = [](const std::vector<Row>& rows) {
    std::vector<double> seconds;
    for (const auto& [name, times] : Reduce({.rows = rows}).rows) seconds.push_back(times.seconds.at(0));
    return seconds;
  };
  const auto bare = [](double seconds) { return Row{.name = "a", .real_seconds = seconds}; };
  const auto indexed = [](double index, double seconds) {
    return Row{.name = "a",
               .real_seconds = seconds,
               .fields = results::Fields(Members{{"repetition_index", index}})};
  };
  const Row mean{.name = "a", .aggregate = "mean", .real_seconds = 99};
  EXPECT_THAT(medians({bare(1), bare(10)}), ElementsAre(1, 10));
  EXPECT_THAT(medians({bare(1), bare(3), mean, bare(10), bare(30), mean}), ElementsAre(2, 20));
  EXPECT_THAT(medians({indexed(0, 1), indexed(1, 3), indexed(0, 10), indexed(1, 30)}), ElementsAre(2, 20));
}

TEST(Pattern, RefusesWhatTheFilterRefuses) {
  for (const char* other_dialect : {R"(r\d+)", R"([\w])", R"(a\\\s)"})
    EXPECT_THROW(Pattern{other_dialect}, UsageError) << other_dialect;
  EXPECT_TRUE(Pattern(R"(\[a\\d[[:digit:]]+)").IsFoundIn(R"([a\d42)"));
}

TEST(Threshold, IsAPercentageOrAFraction) {
  EXPECT_THAT(ParseThreshold("2.5%"), DoubleEq(0.025));
  EXPECT_THAT(ParseThreshold("0.1"), DoubleEq(0.1));
  EXPECT_THAT(ParseThreshold("0%"), DoubleEq(0));
  for (const char* bad : {"5", "-1%", "%", "", "nan%", "inf%", "5%%", "2,5%"})
    EXPECT_THROW(ParseThreshold(bad), UsageError) << bad;
}

}  // namespace
}  // namespace clgauge::tracking
