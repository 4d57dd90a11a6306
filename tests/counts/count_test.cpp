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
                     const std::string& other = "") {
  const ScratchDirectory folder;
  ReplaceFile(folder.path() / "k.cl", kernels);
  ReplaceFile(folder.path() / "other.cl", other);
  ReplaceFile(folder.path() / "k.toml", "source = 'k.cl'\n" + description);
  Worker worker({}, ProgramPath());
  source::FrontEnd front_end = FrontEndFor(worker.device());
  const auto workload =
      std::get<Workload>(worker.Resolve(ReadDescription(folder.path() / "k.toml"), {}, "opencl"));
  return analysis::Count(worker, front_end, workload);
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
