#include "stats/level_changes.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace clgauge::stats {
namespace {

using testing::IsEmpty;
using Curves = std::vector<Curve>;
using Places = std::vector<std::pair<std::size_t, std::size_t>>;  // row and run

Curves Noise(std::size_t rows, std::size_t runs, double own = 0.02, double shared = 0, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  Curves curves(rows);
  for (std::size_t run = 0; run < runs; ++run) {
    const double machine = shared * normal(random);
    for (Curve& curve : curves) curve.Add(run, machine + own * normal(random));
  }
  return curves;
}

void Scale(Curve& curve, double factor, std::size_t first, std::size_t count = std::dynamic_extent) {
  for (double& value : std::span(curve.values).subspan(first, count)) value += std::log(factor);
}

LevelChanges Find(const Curves& curves, double threshold = 0.05) {
  std::size_t runs = 0;
  for (const Curve& curve : curves) runs = std::max(runs, curve.runs.back() + 1);
  return FindLevelChanges(curves, runs, std::log1p(threshold));
}

// Of the changes that are no part of a common one.
Places PlacesOf(const LevelChanges& found) {
  Places places;
  for (std::size_t row = 0; row < found.rows.size(); ++row) {
    for (const LevelChange& change : found.rows[row].changes) {
      if (!change.common) places.emplace_back(row, change.point.run);
    }
  }
  return places;
}

double Ratio(const LevelChange& change) { return std::exp(change.after - change.before); }

bool IsStillSlower(const RowLevels& row) {
  return std::ranges::any_of(row.changes,
                             [](const LevelChange& change) { return change.persists && Ratio(change) > 1; });
}

TEST(LevelChanges, FindsOneInAShortHistoryOfOneRow) {
  Curves curves = Noise(1, 12);
  Scale(curves[0], 1.3, 7);
  const LevelChanges found = Find(curves);
  ASSERT_EQ(PlacesOf(found), (Places{{0, 7}}));
  EXPECT_NEAR(Ratio(found.rows[0].changes[0]), 1.3, 0.04);
}

TEST(LevelChanges, ASpikeIsNoChangeButThreeRunsAre) {
  Curves curves = Noise(6, 60);
  Scale(curves[0], 50, 20, 2);
  Scale(curves[1], 50, 58);
  Scale(curves[2], 50, 0, 1);
  Scale(curves[3], 2, 57);
  EXPECT_EQ(PlacesOf(Find(curves)), (Places{{3, 57}}));
}

TEST(LevelChanges, FindsAShortEpisodeInALongHistory) {
  Curves curves = Noise(5, 1000);
  Scale(curves[2], 1.3, 600, 12);
  const LevelChanges found = Find(curves);
  EXPECT_EQ(PlacesOf(found), (Places{{2, 600}, {2, 612}}));
  EXPECT_FALSE(IsStillSlower(found.rows[2]));
}

TEST(LevelChanges, SeesThroughTheMachinesNoise) {
  Curves curves = Noise(12, 80, 0.01, 0.1);
  Scale(curves[4], 1.15, 30);
  EXPECT_EQ(PlacesOf(Find(curves)), (Places{{4, 30}}));
}

TEST(LevelChanges, RowsThatMoveAlikeDoNotHideTheirChange) {
  Curves curves = Noise(12, 60, 0.01);
  const Curves family = Noise(3, 60, 0.005, 0.03, 2);
  for (std::size_t row = 0; row < family.size(); ++row) Scale(curves[row] = family[row], 1.4, 25);
  EXPECT_EQ(PlacesOf(Find(curves)), (Places{{0, 25}, {1, 25}, {2, 25}}));
}

TEST(LevelChanges, AChangeInMostRowsIsOneButRowsThatStandOutAreNamed) {
  Curves curves = Noise(12, 60);
  for (std::size_t row = 2; row < curves.size(); ++row) Scale(curves[row], 0.5, 40);
  Scale(curves[1], 1.2, 40);
  Scale(curves[5], 0.2, 40);
  const LevelChanges found = Find(curves);
  ASSERT_EQ(found.common.size(), 1);
  ASSERT_EQ(PlacesOf(found), (Places{{1, 40}, {5, 40}}));
  EXPECT_NEAR(Ratio(found.rows[1].changes[0]), 1.2, 0.03);
}

TEST(LevelChanges, RowsThatStaySlowStandWhenMostRecover) {
  Curves curves = Noise(50, 60);
  for (std::size_t row = 0; row < curves.size(); ++row) Scale(curves[row], 2, 20, row < 20 ? 40 : 20);
  const LevelChanges found = Find(curves);
  for (std::size_t row = 0; row < curves.size(); ++row)
    EXPECT_EQ(IsStillSlower(found.rows[row]), row < 20) << row;
}

TEST(LevelChanges, NoiseLeavesNoRowStandingWhenAllRecover) {
  Curves curves = Noise(100, 40, 0.1);
  for (Curve& curve : curves) Scale(curve, 1.3, 20, 14);
  const LevelChanges found = Find(curves);
  EXPECT_EQ(found.common.size(), 2);
  EXPECT_EQ(std::ranges::count_if(found.rows, IsStillSlower), 0);
}

TEST(LevelChanges, ACreepIsOneGradualChange) {
  for (const auto& [first, factor] : {std::pair<std::size_t, double>(0, 1.01), {0, 1.002}, {60, 1.01}}) {
    for (const std::size_t creeping : {1, 10}) {
      Curves curves = Noise(10, first + 100, 0.01);
      for (std::size_t row = 0; row < creeping; ++row) {
        for (std::size_t run = first; run < first + 100; ++run) Scale(curves[row], factor, run);
      }
      const RowLevels row = Find(curves).rows[0];
      ASSERT_EQ(row.changes.size(), 1) << first << ' ' << factor << ' ' << creeping;
      EXPECT_TRUE(row.changes[0].point.is_gradual && row.changes[0].persists);
      EXPECT_GT(Ratio(row.changes[0]), std::pow(factor, 60));
    }
  }
}

TEST(LevelChanges, KeepsToTheThresholdEvenWithoutNoise) {
  Curves curves = Noise(2, 30, 0);
  Scale(curves[0], 1.04, 10);
  EXPECT_THAT(PlacesOf(Find(curves)), IsEmpty());
  EXPECT_EQ(PlacesOf(Find(curves, 0.03)), (Places{{0, 10}}));
}

TEST(LevelChanges, AGapWidensTheRange) {
  Curves curves = Noise(5, 40);
  Scale(curves[0], 2, 20);
  curves[0].runs.erase(curves[0].runs.begin() + 18, curves[0].runs.begin() + 23);
  curves[0].values.erase(curves[0].values.begin() + 18, curves[0].values.begin() + 23);
  curves[1] = {{0}, {0}};
  const LevelChanges found = Find(curves);
  ASSERT_EQ(PlacesOf(found), (Places{{0, 23}}));
  EXPECT_EQ(found.rows[0].changes[0].point.earliest, 18);
}

RC_GTEST_PROP(LevelChanges, AClearOneIsFoundWhateverTheUnitAndDirection, (unsigned seed, bool faster)) {
  const auto rows = *rc::gen::inRange<std::size_t>(1, 10);
  const auto runs = *rc::gen::inRange<std::size_t>(16, 60);
  const auto row = *rc::gen::inRange<std::size_t>(0, rows);
  const auto run = *rc::gen::inRange<std::size_t>(4, runs - 4);
  Curves curves = Noise(rows, runs, 0.01, 0, seed);
  for (Curve& curve : curves) Scale(curve, std::pow(10, *rc::gen::inRange(-9, 3)), 0);
  Scale(curves[row], faster ? 1 / 1.5 : 1.5, run);
  const LevelChanges found = Find(curves);
  RC_ASSERT(found.common.empty());
  RC_ASSERT(PlacesOf(found) == (Places{{row, run}}));
  RC_ASSERT(IsStillSlower(found.rows[row]) == !faster);
}

}  // namespace
}  // namespace clgauge::stats
