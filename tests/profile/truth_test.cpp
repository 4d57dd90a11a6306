// Programs and drivers that could make a profile harm a program, or misreport it.
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/profile/profiled.h"

namespace clgauge::test {
namespace {

TEST(Profile, AsksNoUnfinishedEvent) {
  for (const char* scenario : {"launches", "later_round_trips", "threads", "out_of_order"}) {
    const Profiled profiled({kSubject, scenario, "300"}, {}, FaultyDriver());
    EXPECT_TRUE(profiled.run.exit.ok()) << scenario << profiled.run.err;
  }
}

TEST(Profile, ReadsNoMemoryThatIsFreedOrADevices) {
  EXPECT_TRUE(Profiled({kSubject, "freed_download", "1"}).run.exit.ok());
  const Profiled profiled({kSubject, "device_pointers", "5"}, {}, FaultyDriver());
  EXPECT_TRUE(profiled.run.exit.ok()) << profiled.run.err;
  EXPECT_EQ(profiled.Counter("transfers/total", "repeated_uploads"), 0);
}

TEST(Profile, LeavesChildProcessesAllLayers) {
  const Profiled profiled({kSubject, "prints_layers"}, {}, {{"OPENCL_LAYERS", CLGAUGE_FAULTY_LAYER}});
  EXPECT_THAT(profiled.run.out, testing::HasSubstr("libclgauge_layer.so:" CLGAUGE_FAULTY_LAYER));
}

TEST(Profile, TimesTheQueueOfAnExtension) {
  const Profiled profiled({kSubject, "queue_of_extension", "5"}, {}, FaultyDriver());
  EXPECT_EQ(profiled.Counter("kernel/increment", "timed_launches"), 5);
}

TEST(Profile, TimesALaunchHoweverTheProgramWaitsForIt) {
  for (const auto& [scenario, count] :
       {std::pair{"deep_queue", "6000"}, {"waits_by_callback", "0"}, {"freed_download", "0"}})
    EXPECT_EQ(Profiled({kSubject, scenario, count}).Counter("kernel/spin", "timed_launches"), 1) << scenario;
}

TEST(Profile, CallsNoRareLongLaunchIdleTime) {
  const Profiled profiled({kSubject, "rare_long_launches", "5000"});
  EXPECT_GT(profiled.Part("kernels") + profiled.Part("unexplained"), 0.5 * std::stod(profiled.run.out))
      << profiled.run.err;
}

TEST(Profile, CountsNoMomentTwiceOnAnOutOfOrderQueue) {
  const Profiled profiled({kSubject, "out_of_order", "300"});
  EXPECT_LT(profiled.Row("kernel_total/spin").real_seconds, profiled.Row("run/total").real_seconds);
}

// The faulty layer spends 5 ms of each large download in the call, where its event does not show it.
TEST(Profile, CountsAllOfABlockingDownloadAsATransfer) {
  EXPECT_GT(Profiled({kSubject, "changed_on_host", "20"}, {}, FaultyDriver()).Part("transfers"), 0.095);
}

TEST(Profile, NamesSmallTransfersAndKernelObjectsThatABindingWraps) {
  EXPECT_TRUE(Profiled({kSubject, "small_uploads", "20000"}).Finds("small_transfers"));
  EXPECT_TRUE(Profiled({kSubject, "wrapped_kernels", "200"}).Finds("rebuilds"));
}

}  // namespace
}  // namespace clgauge::test
