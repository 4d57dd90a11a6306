#include "tests/counts/counting.h"

namespace clgauge::test {
namespace {

using analysis::KernelCounts;
using analysis::Pattern;

TEST(Patterns, ShowWhatIsFetchedAndTheStrides) {
  const KernelCounts kernel = CountsOf(R"(kernel void k(global const float* a, global float* out, int n) {
      int x = get_global_id(0), y = get_global_id(1);
      float sum = a[y * n + x];
      sum += a[x * n + y];
      sum += a[y];
      for (int k = 0; k < 20; k++) sum += a[k * n + x + 1];
      out[y * n + x] = sum;
    })",
                                       R"(params.n = 512
            buffers = { a = { count = "n * n", fill = 1 }, out = { count = "n * n" } }
            run = [{ kernel = "k", global = ["n", "n"], local = [64, 1] }])")
                                  .kernels.at(0);
  const auto summary = [&](std::size_t line) {
    const Pattern pattern = PatternAt(kernel, line);
    return fmt::format("{:.0f} of {:.0f}, by {} and {}", pattern.used_bytes, pattern.fetched_bytes,
                       pattern.strides[0].value(), pattern.strides[1].value());
  };
  EXPECT_EQ(summary(3), "128 of 128, by 4 and 2048");
  EXPECT_EQ(summary(4), "128 of 1024, by 2048 and 4");
  EXPECT_EQ(summary(5), "4 of 32, by 0 and 4");
  EXPECT_EQ(summary(6), "128 of 160, by 4 and 0");
  EXPECT_EQ(PatternAt(kernel, 6).loop_stride, 2048);
  EXPECT_FALSE(PatternAt(kernel, 3).loop_stride);
}

TEST(Patterns, ShowBankConflicts) {
  const KernelCounts kernel = CountsOf(R"(kernel void k(global float* out, local float4* wide) {
      local float square[32][32], padded[32][33];
      int x = get_local_id(0), y = get_local_id(1);
      square[x][y] = x;
      padded[x][y] = y;
      wide[y * 32 + x] = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      float sum = square[0][y];
      sum += ((local float*)wide)[2 * x];
      out[y * 32 + x] = sum + padded[x][y];
    })",
                                       R"x(buffers.out = { count = 128 }
            run = [{ kernel = "k", global = [32, 4], local = [32, 4], args = { wide = 128 } }]
            check = [{ buffer = "out", expect = "1 + floor(i / 32)" }])x")
                                  .kernels.at(0);
  for (const auto& [line, passes] : std::map<std::size_t, double>{{4, 32}, {5, 1}, {6, 1}, {8, 1}, {9, 2}}) {
    EXPECT_DOUBLE_EQ(PatternAt(kernel, line).bank_passes, passes) << "line " << line;
  }
}

TEST(Patterns, ShowWhereAtomicsMeet) {
  const KernelCounts kernel = CountsOf(R"(kernel void k(global uint* bins) {
      int i = get_global_id(0);
      atomic_inc(bins);
      atomic_add(&bins[i % 8], 2);
      atomic_max(bins + i, 3);
    })",
                                       R"(buffers.bins = { count = 65536, fill = 0 }
            run = [{ kernel = "k", global = 65536, local = 64 }])")
                                  .kernels.at(0);
  EXPECT_DOUBLE_EQ(PatternAt(kernel, 3).collisions, 32);
  EXPECT_DOUBLE_EQ(PatternAt(kernel, 3).shared_addresses.value(), 1);
  EXPECT_DOUBLE_EQ(PatternAt(kernel, 4).collisions, 4);
  EXPECT_DOUBLE_EQ(PatternAt(kernel, 4).shared_addresses.value(), 8);
  EXPECT_DOUBLE_EQ(PatternAt(kernel, 5).collisions, 1);
  EXPECT_FALSE(PatternAt(kernel, 5).shared_addresses);
}

TEST(Patterns, ShowTheShareOfActiveLanes) {
  const KernelCounts kernel = CountsOf(R"(float half_of(float x) {
      return x / 2;
    }
    kernel void k(global float* out) {
      int i = get_global_id(0), lane = i % 32;
      float x = i, kept[4] = {0};
      if (lane < 8)
        x += 1;
      if (i / 32 % 2)
        x += 2;
      for (int k = 0; k < (lane == 0 ? 1000 : 8); k++)
        x *= 0.5f;
      for (int k = 0; k < 64; k++) {
        if ((k + lane) % 4 == 0)
          x += 3;
      }
      if (lane % 2) x = half_of(x); else x = half_of(-x);
      kept[lane % 4] = x;
      out[i] = kept[0];
    })",
                                       R"(buffers.out = { count = 4096 }
            run = [{ kernel = "k", global = 4096, local = 128 }])")
                                  .kernels.at(0);
  const std::map<std::size_t, double> shares{{2, 0.5},   {8, 0.25}, {10, 1}, {12, (1000 + 31 * 8) / 32e3},
                                             {15, 0.25}, {19, 1}};
  for (const auto& [line, share] : shares) {
    EXPECT_NEAR(LineOf(kernel, line).active_share.value(), share, 0.05 * share) << "line " << line;
  }
  EXPECT_DOUBLE_EQ(PatternAt(kernel, 18).addresses, 4);
  EXPECT_EQ(LineOf(kernel, 19).accesses.size(), 1);  // kept[0] can stay in a register
}

}  // namespace
}  // namespace clgauge::test
