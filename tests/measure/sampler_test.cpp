#include "measure/sampler.h"

#include <chrono>
#include <thread>

#include <gtest/gtest.h>

namespace clgauge {
namespace {

TEST(Sampler, TakesALongVerifiedRunAsItStands) {
  int runs = 0;
  const auto nap = [&](const Arrays& /*buffers*/) {
    ++runs;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  };
  DeviceContext device_context("");
  SamplingContext context(device_context, 60, false);
  const Family family{.problem = [](const Point&, const Device&) { return Problem(); },
                      .variants = {{.method = [&](const Point&, const Device&) { return HostMethod(nap); }}}};
  Sampler sampler(context, MeasurandOf({family, family.variants[0], {}}));
  EXPECT_GE(sampler.RunIfLongerThan(0.01).value().seconds, 0.02);
  EXPECT_FALSE(sampler.RunIfLongerThan(3600));
  EXPECT_GE(sampler.Pace(), 0.02);
  EXPECT_EQ(runs, 1);
}

}  // namespace
}  // namespace clgauge
