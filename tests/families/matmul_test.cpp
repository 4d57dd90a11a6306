#include <gmock/gmock.h>

#include "tests/families/other_devices.h"

namespace clgauge::families {
namespace {

class MatmulShapes : public OtherDevices {
 protected:
  static Case Tuned(std::size_t n, const Device& device) {
    return Describe("matmul", "tuned", {{"n", n}}, device);
  }

  static std::size_t GroupsOf(const Case& described) {
    const Launch& multiply = *described.method.Launches().front();
    return Volume(multiply.global) / Volume(multiply.local);
  }
};

TEST_F(MatmulShapes, PanelsJoinWithNarrowVectors) {
  Device cpu = CpuWithoutCache();
  cpu.float_vector_width = 8;
  cpu.local_memory_bytes = 16 << 10;
  EXPECT_EQ(FaultOf(Tuned(131, cpu)), "");
}

TEST_F(MatmulShapes, LastTilesOverlapTheirNeighbours) {
  for (const std::size_t n : {76, 77}) EXPECT_EQ(FaultOf(Tuned(n, Gpu(32 << 10, 16))), "");
}

TEST_F(MatmulShapes, LargestTilesJoin) {
  const Case described = Tuned(252, Nvidia(2));
  ASSERT_EQ(GroupsOf(described), 4);
  EXPECT_EQ(FaultOf(described), "");
}

// A side of 80 is no multiple of the rows that a group copies at once.
TEST_F(MatmulShapes, SharesEndWithTheTile) {
  const Case described = Tuned(157, Nvidia(6));
  ASSERT_THAT(described.method.program.options, testing::HasSubstr("ITEM_ROWS=20"));
  EXPECT_EQ(FaultOf(described), "");
}

TEST_F(MatmulShapes, PartsOfTilesAddUp) {
  Device device = Gpu(32 << 10, 16);
  device.compute_units = 3;  // they hold 24 groups, and there are 25 tiles
  const Case described = Tuned(77, device);
  ASSERT_EQ(described.method.steps.size(), 2);
  EXPECT_EQ(FaultOf(described), "");
}

TEST_F(MatmulShapes, MostMultiprocessorsGetAGroupAtEverySize) {
  for (std::size_t n = 384; n <= 8192; n += 37) EXPECT_GT(GroupsOf(Tuned(n, Nvidia(132))), 132 / 2) << n;
}

TEST_F(MatmulShapes, GroupsShrinkToTheLimit) {
  for (const std::size_t limit : {16, 64, 128}) {
    for (const char* variant : {"naive", "tiled", "tuned"}) {
      const Case described = Describe("matmul", variant, {{"n", 1000}}, Gpu(32 << 10, limit));
      for (const Launch* launch : described.method.Launches()) EXPECT_LE(Volume(launch->local), limit);
    }
  }
}

TEST_F(MatmulShapes, IntelsExecutionUnitsShareTheirGroups) {
  Device usual = Gpu();
  usual.compute_units = 12;
  Device intel = Gpu();
  intel.compute_units = 8 * usual.compute_units;
  intel.extensions = "cl_intel_subgroups";
  EXPECT_EQ(GroupsOf(Tuned(256, intel)), GroupsOf(Tuned(256, usual)));
}

TEST_F(MatmulShapes, MatrixUnitIsSkippedWithoutItsInstructions) {
  const auto describe = [&](int compute_capability) {
    Device device = Nvidia(40);
    device.nvidia_compute_capability = compute_capability;
    return Describe("matmul", "matrix_unit", {{"n", 64}}, device);
  };
  EXPECT_THROW(describe(0), Unsupported);
  EXPECT_THROW(describe(75), Unsupported);
  EXPECT_FALSE(describe(80).method.has_ceiling);
}

}  // namespace
}  // namespace clgauge::families
