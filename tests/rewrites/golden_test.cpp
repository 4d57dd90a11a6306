// People read and keep tuned kernels, so a change to how they are printed should be read too.
#include <cstdlib>
#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "support/files.h"
#include "tests/rewrites/bench.h"

namespace clgauge::test {
namespace {

struct Golden {
  std::string kernel;  // in docs/examples/naive
  Launch launch;
  DeviceType device = DeviceType::kCpu;
  Rewrite rewrite;
  std::string variant;
};

void PrintTo(const Golden& golden, std::ostream* out) { *out << golden.kernel << '_' << golden.variant; }

class GoldenSource : public testing::TestWithParam<Golden> {};

TEST_P(GoldenSource, IsPrintedAsBefore) {
  const auto& [kernel, launch, type, rewrite, variant] = GetParam();
  const Device device{.type = type,
                      .compute_units = 4,
                      .max_group_size = 1024,
                      .float_vector_width = 8,
                      .local_memory_bytes = 48 << 10,
                      .max_buffer_bytes = 1 << 30};
  source::FrontEnd front_end(device, ProgramPath().parent_path() / "clgauge-source");
  const Workload original =
      Bench::WorkloadOf(ReadFile(SourcePath() / "docs/examples/naive" / (kernel + ".cl")), {kernel}, launch);
  const analysis::Experiments variants = rewrite({original, device, kernel, front_end});
  const auto found = std::ranges::find(variants, variant, &analysis::Experiment::name);
  ASSERT_NE(found, variants.end());
  const std::string text = Bench::TextOf(found->apply(original).workload);
  const std::filesystem::path file =
      SourcePath() / "tests/rewrites/golden" / (kernel + '_' + variant + ".txt");
  if (std::getenv("CLGAUGE_UPDATE_GOLDEN") != nullptr) ReplaceFile(file, text);
  EXPECT_EQ(text, ReadFile(file));
}

const Launch kGemm{.global = {512, 512},
                   .local = {16, 16},
                   .arguments = {"in", "reals", "out", Float(1), Float(2), Int(512)}};
const Launch kConvolve{
    .global = {48, 48}, .local = {16, 16}, .arguments = {"in", "reals", "out", Int(48), Int(4)}};
const Launch kMatvec{.global = {512}, .local = {64}, .arguments = {"in", "reals", "out", Int(512)}};

INSTANTIATE_TEST_SUITE_P(
    Examples, GoldenSource,
    testing::Values(
        Golden{"gemm", kGemm, DeviceType::kCpu, analysis::CoarsenWorkItems, "vectors_16x1x6_packed"},
        Golden{"gemm", kGemm, DeviceType::kGpu, analysis::CoarsenWorkItems, "coarsen_4x4"},
        Golden{"gemm", kGemm, DeviceType::kGpu, analysis::WorkInTiles, "tile_loop_8x8_in_16x8_by_8_wide"},
        Golden{"convolve", kConvolve, DeviceType::kGpu, analysis::WorkInTiles, "tile_with_halo_4x4_in_16x8"},
        Golden{"matvec", kMatvec, DeviceType::kCpu, analysis::CoarsenWorkItems, "vector_sums"},
        Golden{"matvec", kMatvec, DeviceType::kGpu, analysis::ShareSums, "share_sums_32x4"}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace clgauge::test
