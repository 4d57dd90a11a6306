#include "analysis/experiments/watchdog_guard.h"

#include <cstddef>
#include <vector>

#include <gmock/gmock.h>

#include "analysis/experiments/launches.h"
#include "tests/source/front_end.h"

namespace clgauge::analysis {
namespace {

// On a made-up device, where a launch takes as long as it has work-items. The original has one.
class GuardedLaunch : public testing::Test {
 protected:
  bool Allows(std::size_t slowdown, double original_seconds, DeviceType type = DeviceType::kGpu) {
    const Workload original = SlowerBy(1);
    const auto sample = [&](const std::vector<Workload>& workloads, const Rounds&) {
      const Workload& part = workloads.front();
      EXPECT_NE(part.procedure.program, original.procedure.program) << "all of its groups would run";
      ++samples;
      return std::vector{Taking(1e-3 * static_cast<double>(LaunchesOf(part).front()->global[0]))};
    };
    WatchdogGuard guard({.type = type}, sample, front_end_, original, Taking(original_seconds));
    try {
      guard.RequireShort(SlowerBy(slowdown));
      return true;
    } catch (const Unsupported&) {
      return false;
    }
  }

  int samples = 0;

 private:
  static Measurement Taking(double seconds) { return {.repetitions = {{.seconds = seconds}}}; }

  static Workload SlowerBy(std::size_t slowdown) {
    return {.procedure = {.program = test::ProgramOf("kernel void k(global int* out) { *out = 1; }"),
                          .steps = {Launch{"k", {slowdown}}}}};
  }

  source::FrontEnd front_end_ = test::FrontEndFor();
};

TEST_F(GuardedLaunch, IsRefusedIfAFewGroupsForetellOverHalfASecond) {
  EXPECT_TRUE(Allows(4, 0.1));
  EXPECT_FALSE(Allows(6, 0.1));
  EXPECT_FALSE(Allows(60, 0.01));
}

TEST_F(GuardedLaunch, CostsNoRunWhereNoResetThreatens) {
  EXPECT_TRUE(Allows(60, 0.001));
  EXPECT_TRUE(Allows(60, 2));  // the device has allowed that much
  EXPECT_TRUE(Allows(60, 0.1, DeviceType::kCpu));
  EXPECT_EQ(samples, 0);
}

}  // namespace
}  // namespace clgauge::analysis
