#include <algorithm>
#include <vector>

#include <gmock/gmock.h>

#include "tests/families/other_devices.h"
#include "tests/reference/hard_histogram.h"

namespace clgauge::families {
namespace {

using AtomicsShapes = OtherDevices;

void FillWith(Case& described, std::string_view buffer, const std::vector<float>& values) {
  std::ranges::find(described.problem.buffers, buffer, &Buffer::name)->fill =
      [values](const HostArray& contents) { std::ranges::copy(values, contents.As<float>().begin()); };
}

TEST_F(AtomicsShapes, TableFindsTheBinOnAndBesideEveryEdge) {
  constexpr std::size_t kBins = 1000;
  const reference::atomics::HardHistogram hard(kBins);
  // On a GPU: table and counts in local memory; the counts alone; and buckets, one with more bins than slots.
  for (const Device& device : {CpuWithoutCache(), Gpu(), Gpu(8 << 10), Gpu(2 << 10)}) {
    Case described = Describe("atomics", "tuned", {{"n", hard.values.size()}, {"bins", kBins}}, device);
    FillWith(described, "values", hard.values);
    FillWith(described, "edges", hard.edges);
    EXPECT_EQ(FaultOf(described), "");
  }
}

TEST_F(AtomicsShapes, BucketsTakeAnyNumberOfValues) {
  for (const std::size_t n : {1, 4096, 9003}) {
    const Case described = Describe("atomics", "tuned", {{"n", n}, {"bins", 9000}}, Gpu());
    ASSERT_THAT(described.method.program.files, testing::ElementsAre("atomics_buckets.cl"));
    EXPECT_EQ(FaultOf(described), "") << n;
  }
}

TEST_F(AtomicsShapes, BucketsFitASmallDevice) {
  const Device small = Gpu(1 << 10, 8);
  EXPECT_EQ(FaultOf(Describe("atomics", "tuned", {{"n", 9003}, {"bins", 8192}}, small)), "");
  EXPECT_THROW(Describe("atomics", "tuned", {{"n", 9003}, {"bins", 8193}}, small), Unsupported);
}

TEST_F(AtomicsShapes, TableGrowsWithTheBinsThatLocalMemoryHolds) {
  EXPECT_EQ(FaultOf(Describe("atomics", "tuned", {{"n", 9003}, {"bins", 20'000}}, Gpu(96 << 10))), "");
}

}  // namespace
}  // namespace clgauge::families
