#include <gmock/gmock.h>

#include "tests/counts/counting.h"

namespace clgauge::test {
namespace {

std::vector<std::string> Summaries(const analysis::Counts& counts) {
  std::vector<std::string> summaries;
  summaries.reserve(counts.out_of_bounds.size());
  for (const analysis::OutOfBounds& stray : counts.out_of_bounds) {
    summaries.push_back(fmt::format("{}: {} x {} at {} of {} by {}", stray.site.line.number, stray.count,
                                    stray.buffer, stray.offset.value_or(0), stray.buffer_bytes,
                                    stray.global_id[0]));
  }
  return summaries;
}

TEST(Bounds, HoldBackWhatStraysHoweverFar) {
  const analysis::Counts counts = CountsOf(
      R"(constant int kTable[4] = {1, 2, 3, 4};
    void put(global int* to, long at) { to[at] = 7; }
    kernel void k(global int* a, global int* b, local int* scratch, global int* none, write_only image2d_t image) {
      local int tile[8];
      int i = get_global_id(0), own[4] = {0};
      a[i] = i == 0 ? a[i - 1] : i;
      if (i != 5) return;
      a[1L << 40] = 1;
      put(a, b - a);
      vstore4((int4)9, 0, a + 61);
      tile[i + 3] = 1;
      atomic_inc(scratch - i);
      own[i << 20] = 1;
      a[i] += kTable[i];
      (i % 2 ? a : b)[1 << 28] = 1;
      none[0] = 1;
      write_imagef(image, (int2)(2, 0), 1);
    })",
      R"(buffers = { a = { count = 64 }, b = { count = 64, fill = 3 }, image = { width = 2, height = 2 } }
            run = [{ kernel = "k", global = 64, local = 8, args = { scratch = 8, none = "NULL" } }]
            check = [{ buffer = "a", expect = "i" }, { buffer = "b", expect = 3 }])");
  std::vector<std::string> summaries = Summaries(counts);
  EXPECT_THAT(summaries, testing::UnorderedElementsAre(
                             "6: 1 x a at -4 of 256 by 0", "8: 1 x a at 4398046511104 of 256 by 5",
                             testing::StartsWith("2: 1 x a at "), "10: 1 x a at 244 of 256 by 5",
                             "11: 1 x tile at 32 of 32 by 5", "12: 1 x scratch at -20 of 32 by 5",
                             "13: 1 x own at 20971520 of 16 by 5", "14: 1 x kTable at 20 of 16 by 5",
                             "15: 1 x  at 0 of 0 by 5", "16: 1 x none at 0 of 0 by 5",
                             "17: 1 x image at 32 of 64 by 5"));
}

TEST(Bounds, AllowPointersThatLeaveAndComeBackOrChangeBuffers) {
  const analysis::Counts counts = CountsOf(R"(global int* row(global int* all, int i) { return all + i; }
    kernel void k(global int* a, global int* b) {
      local int front[8], back[8];
      local int *from = front, *to = back;
      int i = get_global_id(0);
      from[i] = i;
      for (int pass = 0; pass < 3; pass++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        to[i] = from[7 - i];
        local int* old = from; from = to; to = old;
      }
      global int* before = a - 1000;
      global int* both[2] = {a, b};
      before[1000 + i] = from[i];
      both[1][i] = *row(a, i);
    })",
                                           R"(buffers = { a = { count = 8 }, b = { count = 8 } }
            run = [{ kernel = "k", global = 8, local = 8 }]
            check = [{ buffer = "b", expect = "7 - i" }])");
  EXPECT_THAT(Summaries(counts), testing::IsEmpty());
  EXPECT_EQ(counts.kernels.at(0).Bytes(), 3 * 32);
}

}  // namespace
}  // namespace clgauge::test
