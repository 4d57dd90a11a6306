// What the walk of the registry does not reach: the shapes of other devices, and several tiles of each.

#include "families/matmul.h"

#include <algorithm>
#include <cstdlib>

#include <gmock/gmock.h>

#include "execute/prepared_case.h"
#include "families/families.h"

namespace clgauge::families::matmul {
namespace {

using testing::HasSubstr;

Device Cpu(std::size_t vector_width, std::size_t local_memory_bytes) {
  return {.type = DeviceType::kCpu,
          .compute_units = 2,
          .float_vector_width = vector_width,
          .local_memory_bytes = local_memory_bytes};
}

Device Gpu(std::size_t compute_units, int nvidia_compute_capability) {
  return {.type = DeviceType::kGpu,
          .compute_units = compute_units,
          .max_group_size = 256,
          .nvidia_compute_capability = nvidia_compute_capability};
}

// Runs, on the real device, the kernels that `described_device` would get. Throws if the product is wrong.
void VerifyTunedAsFor(const Device& described_device, std::size_t n) {
  const Point at = {{"n", n}};
  const Family& family = *std::ranges::find(All(), "matmul", &Family::name);
  const Case described{family.problem(at, described_device), Tuned(at, described_device)};
  const char* selector = std::getenv("CLGAUGE_DEVICE");
  DeviceContext context(selector == nullptr ? "" : selector);
  Instance instance(described.problem);
  PreparedCase trial(context, described, instance);
  trial.Run();
  EXPECT_TRUE(trial.Verify().is_checked);
}

TEST(MatmulTuned, IsRightOverSeveralPanelsWithNarrowVectors) { VerifyTunedAsFor(Cpu(8, 16 << 10), 131); }

TEST(MatmulTuned, IsRightOverSeveralSmallTiles) { VerifyTunedAsFor(Gpu(2, 0), 131); }

TEST(MatmulTuned, IsRightOverSeveralLargeTiles) {
  ASSERT_THAT(Tuned({{"n", 251}}, Gpu(2, 90)).program.options, HasSubstr("TILE=128"));
  VerifyTunedAsFor(Gpu(2, 90), 251);
}

TEST(MatmulTuned, TakesLargeTilesOnlyWhereTheyFillTheDevice) {
  const auto options = [](std::size_t n, const Device& device) {
    return Tuned({{"n", n}}, device).program.options;
  };
  EXPECT_THAT(options(4096, Gpu(132, 90)), HasSubstr("TILE=128"));
  EXPECT_THAT(options(3001, Gpu(132, 90)), HasSubstr("TILE=64"));
  EXPECT_THAT(options(1024, Gpu(132, 90)), HasSubstr("TILE=64"));
  EXPECT_THAT(options(4096, Gpu(132, 0)), HasSubstr("TILE=64")) << "its registers are unknown";
}

TEST(MatmulMatrixUnit, IsSkippedWithoutItsInstructions) {
  EXPECT_THROW(MatrixUnit({{"n", 64}}, Gpu(40, 0)), Unsupported);
  EXPECT_THROW(MatrixUnit({{"n", 64}}, Gpu(40, 75)), Unsupported);
  EXPECT_FALSE(MatrixUnit({{"n", 64}}, Gpu(40, 80)).has_ceiling);
}

}  // namespace
}  // namespace clgauge::families::matmul
