#include <gmock/gmock.h>

#include "counts/counts.h"
#include "description/description.h"
#include "runner/client.h"
#include "support/files.h"
#include "tests/source/front_end.h"

namespace clgauge::test {
namespace {

using analysis::Counts;
using testing::HasSubstr;

Counts CountInWorker(const std::string& kernels, const std::string& description,
                     const std::string& other = "", std::size_t every = 1) {
  const ScratchDirectory folder;
  ReplaceFile(folder.path() / "k.cl", kernels);
  ReplaceFile(folder.path() / "other.cl", other);
  ReplaceFile(folder.path() / "k.toml", "source = 'k.cl'\n" + description);
  Worker worker({}, ProgramPath());
  source::FrontEnd front_end = FrontEndFor(worker.device());
  const auto workload =
      std::get<Workload>(worker.Resolve(ReadDescription(folder.path() / "k.toml"), {}, "opencl"));
  return analysis::Count(worker, front_end, workload, every);
}

TEST(Count, ScalesSomeGroupsToTheWholeAndStillChecksTheLast) {
  const Counts counts = CountInWorker(
      "kernel void k(global const float* x, global float* y) { y[get_global_id(0)] = 2 * x[get_global_id(0) "
      "+ 1]; }",
      "buffers = { x = { count = 6400, fill = 1 }, y = { count = 6400 } }\nrun = { kernel = 'k', global = "
      "6400, local = 64 }",
      "", 7);
  EXPECT_NEAR(counts.kernels.at(0).TotalArithmetic().flops(), 6400, 1e-6);
  EXPECT_NEAR(counts.kernels.at(0).buffers.at("y").written_bytes, 4 * 6400, 1e-6);
  EXPECT_EQ(counts.out_of_bounds.size(), 1);
  EXPECT_EQ(counts.omissions.size(), 1);
}

TEST(Count, TakesATreeUnderACondition) {
  const Counts counts =
      CountInWorker(R"(
    float8 widest(float8 own, volatile local float8* all) {
      int me = get_local_id(0);
      all[me] = own;
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
        if (me < reach) all[me] = all[me] + all[me + reach];
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      return all[0];
    }
    kernel void k(global const float* x, global float* out, int n, local float8* all) {
      if (get_group_id(0) < n) {
        float8 sum = widest(x[get_global_id(0)], all);
        if (get_local_id(0) == 0) { if (sum.s6 > 0) out[get_group_id(0)] = sum.s0; else out[get_group_id(0)] = 0; }
      }
    })",
                    "buffers = { x = { count = 80, fill = 1 }, out = { count = 10 } }\n"
                    "run = { kernel = 'k', global = 80, local = 8, args = { n = 10, all = 8 } }");
  EXPECT_EQ(counts.kernels.at(0).work_items, 80);
  EXPECT_EQ(counts.kernels.at(0).TotalArithmetic().flops(), 10 * 7 * 8);
  EXPECT_EQ(counts.kernels.at(0).buffers.at("out").written_bytes, 40);
}

TEST(Count, TakesTheAtomicsOfOpenClC3) {
  if (Worker({}, ProgramPath()).device().features.find("atomic_order_seq_cst") == std::string::npos)
    GTEST_SKIP() << "the device lacks them";
  const Counts counts =
      CountInWorker("kernel void k(global atomic_int* count) { atomic_fetch_add(count, 1); }",
                    "options = '-cl-std=CL3.0'\nbuffers.count = { count = 1, type = 'int', fill = 0 }\nrun = "
                    "{ kernel = 'k', global = 64 }");
  EXPECT_TRUE(counts.omissions.empty()) << counts.omissions.at(0).reason;
  EXPECT_EQ(counts.kernels.at(0).buffers.at("count").written_bytes, 4);
}

TEST(Count, FollowsALoopThatEndsOnAValueOverBuffersThatOverlap) {
  const Counts counts = CountInWorker(
      R"(
    kernel void step(global const float* x, global const float* y, global float* left) {
      const int i = get_global_id(0);
      if (x[i] + y[i] > 0 && i == 2048 + 1024) left[0] -= 1;
    })",
      R"x(run = [{ kernel = "step", global = 2048, offset = 2048, repeat = 10, while = "left(0) > 0" }]
             [buffers]
             all = { count = 8192, fill = 1 }
             x = { within = "all", count = 4096 }
             y = { within = "all", byte_offset = 4096, count = 4096 }
             left = { count = 1, fill = 3 })x");
  ASSERT_THAT(counts.omissions, testing::IsEmpty()) << counts.omissions[0].reason;
  EXPECT_EQ(counts.kernels.at(0).work_items, 3 * 2048);
  EXPECT_EQ(counts.kernels.at(0).buffers.at("all").read_bytes, 3 * (2048 + 1024) * 4);
  EXPECT_EQ(counts.kernels.at(0).lines.at(1).accesses.at(0).pattern.value().strides[0], 4);
}

TEST(Count, TakesAKernelOfOpenClC11) {
  const Counts counts =
      CountInWorker("kernel void set(global int* a) { a[get_global_id(0)] = 1; }",
                    "options = '-cl-std=CL1.1'\nbuffers.a.count = 8\nrun = [{ kernel = 'set', global = 8 }]");
  ASSERT_THAT(counts.omissions, testing::IsEmpty()) << counts.omissions[0].reason;
  EXPECT_EQ(counts.kernels.at(0).Bytes(), 32);
}

TEST(Count, NamesWhatItLeavesOutAndCountsTheRest) {
  const Counts counts = CountInWorker(R"(kernel void read(global float* a) {
      global struct { float x, y; }* pairs = (global void*)a;
      pairs[0] = pairs[1];
      a[4] = 1;
    })",
                                      R"(buffers.a = { count = 8, fill = 0 }
            programs.other = { source = "other.cl" }
            run = [{ kernel = "read", global = 1 }, { kernel = "unread", program = "other", global = 1 }])",
                                      R"(#ifndef POCL_DEVICE_ADDRESS_BITS
                                         #error for PoCL alone
                                         #endif
                                         kernel void unread(global float* a) { a[5] = 1; })");
  ASSERT_EQ(counts.omissions.size(), 3);
  EXPECT_EQ(counts.omissions[0].line, (source::Line{"k.cl", 3}));
  EXPECT_EQ(counts.omissions[2].kernel, "unread");
  EXPECT_THAT(counts.omissions[2].reason, HasSubstr("other.cl:2"));
  EXPECT_EQ(counts.kernels.at(0).Bytes(), 4);
}

}  // namespace
}  // namespace clgauge::test
