#include "tests/counts/counting.h"

namespace clgauge::test {
namespace {

using analysis::KernelCounts;

TEST(Totals, FollowBranchesLoopsAndJumps) {
  const KernelCounts kernel = CountsOf(R"(kernel void k(global int* out) {
      int i = get_global_id(0), sum = 0;
      if (i >= 100) return;
      for (int j = 0; j < 10; j++) {
        if (j == 7) break;
        if (j % 2) continue;
        sum += j;
      }
      switch (i % 4) {
        case 0: sum++;
        case 1: sum++; break;
        default: sum--;
      }
      do
        sum += 2;
      while (sum < 20);
      again: sum -= 8;
      if (sum > 0) goto again;
      out[i] = i < 10 ?
        sum - sum + i : i;
    })",
                                       R"(buffers.out = { count = 100 }
            run = [{ kernel = "k", global = 128, local = 32 }]
            check = [{ buffer = "out", expect = "i" }])")
                                  .kernels.at(0);
  EXPECT_EQ(kernel.work_items, 128);
  const std::map<std::size_t, double> executions{{3, 128},  {4, 800},  {5, 800},  {6, 700},
                                                 {7, 400},  {10, 25},  {11, 50},  {12, 50},
                                                 {15, 425}, {17, 300}, {19, 100}, {20, 10}};
  for (const auto& [line, count] : executions)
    EXPECT_EQ(LineOf(kernel, line).executions, count) << "line " << line;
}

TEST(Totals, CountArithmeticByPrecisionAndLane) {
  const KernelCounts kernel = CountsOf(R"(#define SQUARE(x) ((x) * (x))
    inline float4 scale(float4 v, float by) { return fma(v, (float4)by, v); }
    kernel void k(global float4* a, float by) {
      float4 v = a[get_global_id(0)];
      v = scale(SQUARE(v), 2.0f * 3.0f);
      v.x = v.y * 0.5 / by;
      v.y = dot(v, v) + sqrt(fabs(by + (0 && scale(v, by).x)));
      a[get_global_id(0)] = v;
    })",
                                       R"(params.by = 2
            buffers.a = { count = 64, fill = 1 }
            run = [{ kernel = "k", global = 64 }])")
                                  .kernels.at(0);
  EXPECT_EQ(LineOf(kernel, 2).arithmetic.f32, 64 * 8);
  EXPECT_EQ(LineOf(kernel, 5).arithmetic.f32, 64 * 4);
  EXPECT_EQ(LineOf(kernel, 6).arithmetic.f64, 64 * 2);
  EXPECT_EQ(LineOf(kernel, 6).arithmetic.divisions, 64);
  EXPECT_EQ(LineOf(kernel, 7).built_ins.at("sqrt"), 64);
  EXPECT_EQ(kernel.TotalArithmetic().flops(), 64 * (8 + 4 + 2 + 7 + 3));
}

TEST(Totals, CountEachByteOnceHoweverItIsReached) {
  const KernelCounts kernel = CountsOf(R"(
    typedef struct { float3 at; float mass; short tag[2]; } Body;
    struct __attribute__((packed)) Odd { char pad; int value; };
    float sum(global const float* p, int n) { float s = 0; while (n--) s += *p++; return s; }
    kernel void k(global const float* a, global const Body* bodies, global const uchar* bytes, global float4* v,
                  constant float* weights, global const struct Odd* odd, global float* halves, global float* out) {
      int i = get_global_id(0);
      global const Body* body = bodies + i;
      float s = sum(a + i, 3) + body->mass + bodies[i].tag[1] + weights[i % 4] + odd[i].value;
      s += vload3(i, bytes).z + ((float2)v[i].y).x;
      v[i].zw += 1.0f;
      vstore_half(s, i, (global half*)halves);
      out[i] = s;
    })",
                                       R"(run = [{ kernel = "k", global = 64 }]
            check = [{ buffer = "out", expect = 9 }]
            [buffers]
            a = { count = 100, fill = 1 }
            bodies = { count = 64, fill = { mass = 1, "tag[1]" = 1 } }
            bytes = { count = 1000, fill = 1 }
            v = { count = 64, fill = 1 }
            weights = { count = 8, fill = 1 }
            odd = { count = 64, fill = { value = 1 } }
            halves = { count = 64 }
            out = { count = 64 })")
                                  .kernels.at(0);
  const std::map<std::string, std::pair<double, double>> traffic{
      {"a", {66 * 4, 0}},   {"bodies", {64 * 6, 0}}, {"bytes", {64 * 3, 0}},  {"v", {64 * 12, 64 * 8}},
      {"weights", {16, 0}}, {"odd", {64 * 4, 0}},    {"halves", {0, 64 * 2}}, {"out", {0, 64 * 4}}};
  for (const auto& [name, wanted] : traffic) {
    EXPECT_EQ(std::pair(kernel.buffers.at(name).read_bytes, kernel.buffers.at(name).written_bytes), wanted)
        << name;
  }
}

TEST(Totals, AddUpTheTimedLaunches) {
  const analysis::Counts counts = CountsOf(R"(
    kernel void clear(global float* from) { from[get_global_id(0)] = 0; }
    kernel void add(global const float* from, global float* to) { to[get_global_id(0)] = from[get_global_id(0)] + 1; }
    kernel void again(global const float* from, global float* to) { add(from, to); })",
                                           R"(buffers = { from = { count = 256 }, to = { count = 256 } }
       run = [{ kernel = "clear", global = 256, timed = false },
              { kernel = "add", global = 256, repeat = 5, swap = ["from", "to"] },
              { kernel = "again", global = 256 }]
       check = [{ buffer = "to", expect = 6 }])");
  EXPECT_EQ(counts.Find("clear"), nullptr);
  EXPECT_EQ(counts.kernels.at(0).Bytes(), 5 * 256 * 8);
  EXPECT_EQ(counts.kernels.at(0).TotalArithmetic().flops(), 5 * 256);
  EXPECT_EQ(counts.kernels.at(1).Bytes(), 256 * 8);
}

TEST(Totals, CoverImagesAndAsynchronousCopies) {
  const KernelCounts kernel =
      CountsOf(
          R"(
    constant sampler_t kFractions = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    float4 at(read_only image2d_t image, sampler_t sampler, float2 where) { return read_imagef(image, sampler, where); }
    kernel void k(read_only image2d_t a, read_only image2d_t b, sampler_t s, write_only image2d_t out,
                  global const float* table, local float* near) {
      event_t copied = async_work_group_strided_copy(near, table, 8, 2, 0);
      wait_group_events(1, &copied);
      int2 p = (int2)(get_global_id(0), get_global_id(1));
      write_imagef(out, p, at(a, kFractions, convert_float2(p) / 32) + read_imagef(b, s, p - 4) + near[7]);
    })",
          R"(run = [{ kernel = "k", global = [16, 16], local = [8, 8], args = { near = 8, s = { addressing = "clamp_to_edge" } } }]
            check = [{ buffer = "out", expect = 17 }]
            [buffers]
            a = { width = 16, height = 16, fill = 1 }
            b = { width = 16, height = 16, fill = 2 }
            out = { width = 16, height = 16 }
            table = { count = 16, fill = "i" })")
          .kernels.at(0);
  EXPECT_EQ(kernel.buffers.at("a").read_bytes, 8 * 8 * 16);
  EXPECT_EQ(kernel.buffers.at("b").read_bytes, 12 * 12 * 16);
  EXPECT_EQ(kernel.buffers.at("out").written_bytes, 16 * 16 * 16);
  EXPECT_EQ(kernel.buffers.at("table").read_bytes, 8 * 4);
}

}  // namespace
}  // namespace clgauge::test
