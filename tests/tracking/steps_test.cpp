#include "tracking/steps.h"

#include <cmath>
#include <random>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace clgauge::tracking {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Places = std::vector<std::pair<std::size_t, std::size_t>>;  // row and run

constexpr double kThreshold = 0.05;

std::vector<Curve> Noise(std::size_t rows, std::size_t runs, double own = 0.02, double shared = 0,
                         unsigned seed = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  std::vector<Curve> curves(rows);
  for (std::size_t run = 0; run < runs; ++run) {
    const double machine = shared * normal(random);
    for (Curve& curve : curves) curve.push_back(machine + own * normal(random));
  }
  return curves;
}

void Scale(Curve& curve, double factor, std::size_t first, std::size_t count = std::dynamic_extent) {
  for (double& value : std::span(curve).subspan(first, count)) value += std::log(factor);
}

Places PlacesOf(const Steps& steps) {
  Places places;
  for (std::size_t row = 0; row < steps.rows.size(); ++row) {
    for (const Step& step : steps.rows[row]) places.emplace_back(row, step.run);
  }
  return places;
}

auto IsShift(std::size_t run, double factor) {
  return testing::AllOf(testing::Field(&Shift::run, run),
                        testing::Field(&Shift::size, testing::DoubleNear(std::log(factor), 0.03)));
}

TEST(Steps, FindsOneInAShortHistoryOfOneRow) {
  std::vector<Curve> curves = Noise(1, 12);
  Scale(curves[0], 1.3, 7);
  EXPECT_THAT(FindSteps(curves, kThreshold).rows[0], ElementsAre(IsShift(7, 1.3)));
}

TEST(Steps, ASpikeIsNoStepButThreeRunsAre) {
  std::vector<Curve> curves = Noise(6, 60);
  Scale(curves[0], 50, 20, 2);
  Scale(curves[1], 50, 58);
  Scale(curves[2], 50, 0, 1);
  Scale(curves[3], 2, 57);
  EXPECT_EQ(PlacesOf(FindSteps(curves, kThreshold)), (Places{{3, 57}}));
}

TEST(Steps, FindsAShortEpisodeInALongHistory) {
  std::vector<Curve> curves = Noise(5, 1000);
  Scale(curves[2], 1.3, 600, 12);
  EXPECT_EQ(PlacesOf(FindSteps(curves, kThreshold)), (Places{{2, 600}, {2, 612}}));
}

TEST(Steps, SeesThroughTheMachinesNoise) {
  std::vector<Curve> curves = Noise(12, 80, 0.01, 0.2);
  Scale(curves[4], 1.1, 30);
  EXPECT_THAT(FindSteps(curves, kThreshold).rows[4], ElementsAre(IsShift(30, 1.1)));
}

TEST(Steps, RowsThatMoveAlikeDoNotHideTheirCommonStep) {
  std::vector<Curve> curves = Noise(12, 60, 0.01);
  const std::vector<Curve> family = Noise(3, 60, 0.005, 0.03, 2);
  for (std::size_t row = 0; row < family.size(); ++row) Scale(curves[row] = family[row], 1.4, 25);
  EXPECT_EQ(PlacesOf(FindSteps(curves, kThreshold)), (Places{{0, 25}, {1, 25}, {2, 25}}));
}

TEST(Steps, AStepInMostRowsIsOneButARowThatStandsOutIsNamed) {
  std::vector<Curve> curves = Noise(12, 60);
  for (std::size_t row = 1; row < curves.size(); ++row) Scale(curves[row], 1.3, 40);
  Scale(curves[5], 3, 40);
  const Steps steps = FindSteps(curves, kThreshold);
  EXPECT_THAT(steps.common, ElementsAre(IsShift(40, 1.3)));
  EXPECT_EQ(PlacesOf(steps), (Places{{5, 40}}));
}

TEST(Steps, KeepsToTheThresholdEvenWithoutNoise) {
  std::vector<Curve> curves = Noise(2, 30, 0);
  Scale(curves[0], 1.04, 10);
  EXPECT_THAT(PlacesOf(FindSteps(curves, kThreshold)), IsEmpty());
  EXPECT_EQ(PlacesOf(FindSteps(curves, 0.03)), (Places{{0, 10}}));
}

TEST(Steps, AGapWidensTheRange) {
  std::vector<Curve> curves = Noise(5, 40);
  Scale(curves[0], 2, 20);
  Scale(curves[0], NAN, 18, 5);
  Scale(curves[1], NAN, 1);
  const Steps steps = FindSteps(curves, kThreshold);
  ASSERT_EQ(PlacesOf(steps), (Places{{0, 23}}));
  EXPECT_EQ(steps.rows[0][0].earliest, 18);
}

RC_GTEST_PROP(Steps, AClearStepIsFoundWhateverTheUnitAndDirection, (unsigned seed, bool faster)) {
  const auto rows = *rc::gen::inRange<std::size_t>(1, 10);
  const auto runs = *rc::gen::inRange<std::size_t>(16, 60);
  const auto row = *rc::gen::inRange<std::size_t>(0, rows);
  const auto run = *rc::gen::inRange<std::size_t>(4, runs - 4);
  std::vector<Curve> curves = Noise(rows, runs, 0.01, 0, seed);
  for (Curve& curve : curves) Scale(curve, std::pow(10, *rc::gen::inRange(-9, 3)), 0);
  Scale(curves[row], faster ? 1 / 1.5 : 1.5, run);
  const Steps steps = FindSteps(curves, kThreshold);
  RC_ASSERT(steps.common.empty());
  RC_ASSERT(PlacesOf(steps) == (Places{{row, run}}));
  RC_ASSERT((steps.rows[row][0].size < 0) == faster);
}

}  // namespace
}  // namespace clgauge::tracking
