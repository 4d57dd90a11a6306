// The tuned kernels of the families limited by memory have paths that only large or awkward problems take.
// These tests reach them at small sizes, by describing the device as one with no cache or little local
// memory.
#include <algorithm>
#include <cstdlib>

#include <gtest/gtest.h>

#include "execute/attempt.h"
#include "execute/prepared_case.h"
#include "families/families.h"
#include "model/selection.h"
#include "tests/reference/hard_histogram.h"

namespace clgauge::families {
namespace {

class MemoryShapes : public testing::Test {
 protected:
  Device CpuWithoutCache() const {
    Device device = context_.device();
    device.type = DeviceType::kCpu;
    device.cache_bytes = 0;
    return device;
  }

  Device Gpu(std::size_t local_memory_bytes = 32 << 10) const {
    Device device = context_.device();
    device.type = DeviceType::kGpu;
    device.compute_units = 2;
    device.local_memory_bytes = local_memory_bytes;
    return device;
  }

  static Case Describe(std::string_view family_name, std::string_view variant, const Point& at,
                       const Device& device) {
    const Family& family = *std::ranges::find(All(), family_name, &Family::name);
    return PlannedRow(family, *std::ranges::find(family.variants, variant, &Variant::name), at)
        .Describe(device);
  }

  // Empty when the result is right.
  std::string FaultOf(const Case& described) {
    const std::optional<RowError> mishap = Attempt([&] {
      Instance instance(described.problem);
      PreparedCase trial(context_, described, instance);
      trial.Run();
      trial.Verify();
    });
    return mishap ? mishap->message : "";
  }

 private:
  static std::string Selector() {
    const char* selector = std::getenv("CLGAUGE_DEVICE");
    return selector == nullptr ? "" : selector;
  }

  DeviceContext context_{Selector()};
};

void FillWith(Case& described, std::string_view buffer, const std::vector<float>& values) {
  std::ranges::find(described.problem.buffers, buffer, &Buffer::name)->fill =
      [values](const HostArray& contents) { std::ranges::copy(values, contents.As<float>().begin()); };
}

TEST_F(MemoryShapes, StreamingStoresStayAlignedAtAnOddPitch) {
  EXPECT_EQ(FaultOf(Describe("stencil", "tuned", {{"n", 101}, {"steps", 1}}, CpuWithoutCache())), "");
  EXPECT_EQ(FaultOf(Describe("convolution", "tuned", {{"n", 101}, {"mask", 3}}, CpuWithoutCache())), "");
}

// The walk through the registry has a skew of 1.
TEST_F(MemoryShapes, QuadsFollowTheOtherSkews) {
  for (const std::size_t n : {44, 46, 47}) {
    EXPECT_EQ(FaultOf(Describe("convolution", "tuned", {{"n", n}, {"mask", 3}}, Gpu())), "") << n;
  }
}

TEST_F(MemoryShapes, StripsJoin) {
  for (const Device& device : {CpuWithoutCache(), Gpu()}) {
    EXPECT_EQ(FaultOf(Describe("stencil", "temporal", {{"n", 531}, {"steps", 13}}, device)), "");
    EXPECT_EQ(FaultOf(Describe("transpose", "tuned", {{"n", 1291}}, device)), "");
  }
}

TEST_F(MemoryShapes, TableFindsTheBinOnAndBesideEveryEdge) {
  constexpr std::size_t kBins = 1000;
  const reference::atomics::HardHistogram hard(kBins);
  // On a GPU: table and counts in local memory; the counts alone; and bins that share the slots.
  for (const Device& device : {CpuWithoutCache(), Gpu(), Gpu(8 << 10), Gpu(2 << 10)}) {
    Case described = Describe("atomics", "tuned", {{"n", hard.values.size()}, {"bins", kBins}}, device);
    FillWith(described, "values", hard.values);
    FillWith(described, "edges", hard.edges);
    EXPECT_EQ(FaultOf(described), "") << described.method.program.options;
  }
}

}  // namespace
}  // namespace clgauge::families
