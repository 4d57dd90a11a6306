#include "measure/summary.h"

#include <gtest/gtest.h>

namespace clgauge {
namespace {

TEST(Summary, IgnoresInterruptionsAndFalseEvents) {
  std::vector<Timing> iterations(20, {.wall_seconds = 3, .device_seconds = 2});
  iterations[4] = {.wall_seconds = 90, .device_seconds = 80};
  EXPECT_EQ(Summarize(iterations, true).seconds, 2);
  EXPECT_EQ(Summarize(iterations, false).seconds, 3);

  for (std::size_t i = 0; i < 3; ++i) iterations[i].device_seconds = 4;  // longer than the wall time
  EXPECT_EQ(Summarize(iterations, true).seconds, 3);
  EXPECT_EQ(Summarize(iterations, true).clock, Clock::kWall);
}

TEST(Summary, AddsUpEachKernelsTimedLaunches) {
  const std::vector<StepTiming> iteration{
      {"clear", false, 9, 8}, {"a", true, 2, 1}, {"", true, 7, 7}, {"b", true, 6, 5}, {"a", true, 3, 2}};
  const std::vector<KernelTime> kernels = SummarizeKernels({iteration, iteration}, true);
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(std::tie(kernels[0].kernel, kernels[0].launches, kernels[0].seconds), std::tuple("b", 1, 5));
  EXPECT_EQ(std::tie(kernels[1].kernel, kernels[1].launches, kernels[1].seconds), std::tuple("a", 2, 3));
}

}  // namespace
}  // namespace clgauge
