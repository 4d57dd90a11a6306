// Walks the registry: every variant of every family, at small and odd sizes, in both of its shapes.
// CTest runs these on the default device, and again under Oclgrind.

#include <cstdlib>

#include <gtest/gtest.h>

#include "execute/attempt.h"
#include "execute/prepared_case.h"
#include "tests/families/small_rows.h"

namespace clgauge {
namespace {

void RunTwiceAndVerify(DeviceContext& context, const Case& described) {
  Instance instance(described.problem);
  PreparedCase trial(context, described, instance);
  trial.Run();
  EXPECT_TRUE(trial.Verify().is_checked);
  if (context.device().is_simulator) return;
  trial.Poison();
  trial.Run();  // a run must leave nothing behind that spoils the next
  trial.Verify();
}

class EveryVariant : public testing::TestWithParam<const Family*> {};

TEST_P(EveryVariant, IsRightAtSmallAndOddSizes) {
  const char* selector = std::getenv("CLGAUGE_DEVICE");
  DeviceContext context(selector == nullptr ? "" : selector);
  for (const auto type : {DeviceType::kCpu, DeviceType::kGpu}) {
    const Device posing = Posing(context.device(), type);
    for (const PlannedRow& row : TestRows(*GetParam())) {
      SCOPED_TRACE(fmt::format("{}, as for a {}", row.name, ToString(type)));
      const std::optional<Case> described = DescribeIfSupported(row, posing);
      if (!described) continue;
      // What has no kernels of ours has one shape, and nothing for a simulator to check.
      const bool is_repeat = context.device().is_simulator || type == DeviceType::kGpu;
      if (!described->method.UsesProgram() && is_repeat) continue;
      const std::optional<RowError> mishap = Attempt([&] { RunTwiceAndVerify(context, *described); });
      EXPECT_FALSE(mishap) << mishap->message;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Registry, EveryVariant, testing::ValuesIn(EachFamily()),
                         [](const auto& info) { return info.param->name; });

}  // namespace
}  // namespace clgauge
