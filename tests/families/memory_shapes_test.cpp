#include "families/memory_bound.h"
#include "model/machine.h"
#include "tests/families/other_devices.h"

namespace clgauge::families {
namespace {

using MemoryShapes = OtherDevices;

TEST_F(MemoryShapes, StreamingStoresStayAlignedAtAnOddPitch) {
  EXPECT_EQ(FaultOf(Describe("stencil", "tuned", {{"n", 101}, {"steps", 1}}, CpuWithoutCache())), "");
  EXPECT_EQ(FaultOf(Describe("convolution", "tuned", {{"n", 101}, {"mask", 3}}, CpuWithoutCache())), "");
}

// Only grids of this size have blocks that do without the checks at the border.
TEST_F(MemoryShapes, QuadsFollowEverySkew) {
  for (const std::size_t n : {269, 270, 271}) {
    EXPECT_EQ(FaultOf(Describe("convolution", "tuned", {{"n", n}, {"mask", 3}}, Gpu())), "");
  }
  EXPECT_EQ(FaultOf(Describe("stencil", "tuned", {{"n", 269}, {"steps", 1}}, Gpu())), "");
}

TEST_F(MemoryShapes, LargeMasksStoreRowByRow) {
  EXPECT_EQ(FaultOf(Describe("convolution", "tuned", {{"n", 268}, {"mask", 6}}, Gpu())), "");
}

// 13 steps are a pass of 7 and one of 6.
TEST_F(MemoryShapes, StripsJoin) {
  for (const Device& device : {CpuWithoutCache(), Gpu()}) {
    EXPECT_EQ(FaultOf(Describe("stencil", "temporal", {{"n", 531}, {"steps", 13}}, device)), "");
    EXPECT_EQ(FaultOf(Describe("transpose", "tuned", {{"n", 1291}}, device)), "");
  }
}

TEST_F(MemoryShapes, PipelinesShrinkToTheGridAndTheGroup) {
  EXPECT_EQ(FaultOf(Describe("stencil", "temporal", {{"n", 3}, {"steps", 12}}, Gpu())), "");
  EXPECT_EQ(FaultOf(Describe("stencil", "temporal", {{"n", 40}, {"steps", 12}}, Gpu(32 << 10, 4))), "");
}

TEST_F(MemoryShapes, DataThatTheHostsCacheHoldsAreNotStreamed) {
  Device device = CpuWithoutCache();
  device.cache_bytes = 1;
  const std::size_t held = std::max<std::size_t>(HostAsDevice().cache_bytes, 1);
  EXPECT_FALSE(WantsStreamingStores(device, held));
  EXPECT_TRUE(WantsStreamingStores(device, held + 1));
}

TEST_F(MemoryShapes, NoStepIsLeftForAPassOfItsOwn) {
  for (std::size_t steps = 12; steps <= 50; ++steps) {
    const Case described = Describe("stencil", "temporal", {{"n", 4096}, {"steps", steps}}, Nvidia(132));
    EXPECT_EQ(described.method.steps.size(), DivideUp(steps, 16));
  }
}

TEST_F(MemoryShapes, OverlappedPartsJoinWhenAQueueTakesSeveral) {
  for (const char* work : {"black_scholes", "mandelbrot"}) {
    EXPECT_EQ(FaultOf(Describe("end_to_end", "overlapped", {{"work", work}, {"n", 600001}}, Gpu())), "")
        << work;
  }
}

TEST_F(MemoryShapes, KernelsShrinkToSmallGroups) {
  const Device device = Gpu(16 << 10, 32);
  EXPECT_EQ(FaultOf(Describe("spigot", "tuned", {{"items", 2}}, device)), "");
  EXPECT_EQ(FaultOf(Describe("contention", "tuned", {{"n", 8209}, {"slots", 131}}, device)), "");
  EXPECT_EQ(FaultOf(Describe("transpose", "tuned", {{"n", 131}}, device)), "");
  EXPECT_EQ(
      FaultOf(Describe("arrays", "tuned", {{"items", 35}, {"index", "random"}, {"length", 256}}, device)),
      "");
}

}  // namespace
}  // namespace clgauge::families
