#include "profile/launch_choice.h"

#include <cmath>
#include <vector>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace clgauge::profile {
namespace {

using Durations = std::vector<layer::Nanoseconds>;

SavedKernel KernelWith(const Durations& saved, const Durations& all) {
  SavedKernel kernel;
  for (const layer::Nanoseconds duration : saved)
    kernel.launches.push_back(
        {.record = {.signature = kernel.launches.size(), .global = {1}}, .duration = duration});
  for (const layer::Nanoseconds duration : all)
    kernel.statistics.time_by_duration[layer::LaunchStatistics::ClassOf(duration)] += duration;
  return kernel;
}

TEST(LaunchChoice, GoesByTimeAndNotByNumber) {
  Durations all(1000, 100);  // warm-ups
  all.insert(all.end(), 30, 100'000);
  all.insert(all.end(), 7, 1'000'000);
  const SavedKernel kernel = KernelWith({100, 100'000, 110'000, 1'000'000}, all);
  const std::vector<ChosenLaunch> chosen = ChooseLaunches(kernel, 3);
  ASSERT_EQ(chosen.size(), 2U);
  EXPECT_EQ(chosen[0].launch->duration, 1'000'000);
  EXPECT_NEAR(chosen[0].share, 0.7, 0.01);
  EXPECT_NEAR(static_cast<double>(chosen[1].launch->duration), 105'000, 5000);
}

RC_GTEST_PROP(LaunchChoice, SharesAllOfTheTimeAmongAFew, ()) {
  const auto durations =
      rc::gen::nonEmpty(rc::gen::container<Durations>(rc::gen::inRange<layer::Nanoseconds>(1, 1 << 30)));
  const Durations saved = *rc::gen::resize(12, durations);
  const SavedKernel kernel = KernelWith(saved, *durations);
  const std::size_t most = *rc::gen::inRange<std::size_t>(1, 4);
  const std::vector<ChosenLaunch> chosen = ChooseLaunches(kernel, most);
  RC_ASSERT(chosen.size() <= most);
  double sum = 0;
  for (const ChosenLaunch& one : chosen) {
    RC_ASSERT(one.share >= 0.1);
    sum += one.share;
  }
  RC_ASSERT(std::abs(sum - 1) < 1e-9);
}

}  // namespace
}  // namespace clgauge::profile
