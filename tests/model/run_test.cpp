#include "model/run.h"

#include <gtest/gtest.h>

namespace clgauge {
namespace {

constexpr Ceiling kCopy{Side::kDevice, Resource::kCopy};
constexpr Ceiling kFloats{Side::kDevice, Resource::kF32};

Measurement Taking(double seconds) { return {.repetitions = {{.seconds = seconds}}}; }

TEST(Reading, TakesTheTighterCeilingAsItWasBesideTheRow) {
  Measurement measurement = Taking(4);
  measurement.demands = {{kCopy, 100, 50}, {kFloats, 40}};
  clgauge::Run run{.rows = {{.measurements = {measurement}}}, .ceilings = {{kCopy, 1000}}};
  EXPECT_EQ(run.Readings()[0].ceiling_fraction, std::nullopt);  // the other ceiling might be the tighter
  run.ceilings[kFloats] = 100;
  EXPECT_EQ(run.Readings()[0].ceiling_fraction, 0.5);
}

TEST(Reading, IsTheTypicalTimeAgainstTheBaselinesTypicalTime) {
  clgauge::Run run{.rows = {{.measurements = {Taking(10), Taking(20), Taking(30)}},
                            {.baseline = 0, .measurements = {Taking(9), Taking(1), Taking(5)}}}};
  EXPECT_EQ(run.Readings()[1].seconds, 5);
  EXPECT_EQ(run.Readings()[1].speedup, 4);
  run.rows[0].measurements[0] = {.error = RowError{RowError::Kind::kWrongResult}};
  EXPECT_EQ(run.Readings()[1].speedup, std::nullopt);
  run.rows[1].measurements[1] = {.error = RowError{RowError::Kind::kWrongResult}};
  EXPECT_FALSE(run.Readings()[1].is_timed());
}

}  // namespace
}  // namespace clgauge
