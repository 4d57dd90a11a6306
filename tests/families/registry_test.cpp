// Walks the registry: every variant of every family, at small and odd sizes, in both of its shapes.
// CTest runs these on the default device, and again under Oclgrind.

#include <algorithm>

#include <gtest/gtest.h>

#include "execute/attempt.h"
#include "execute/prepared_case.h"
#include "families/families.h"
#include "model/selection.h"

namespace clgauge {
namespace {

std::vector<AxisValue> TestValues(const Axis& axis) {
  if (!axis.test_values.empty()) return axis.test_values;
  if (!axis.words.empty()) return {axis.words.begin(), axis.words.end()};
  std::vector<AxisValue> values;
  for (const std::int64_t size : {1, 3, 131}) values.emplace_back(std::clamp(size, axis.least, axis.most));
  return values;
}

std::vector<PlannedRow> TestRows(const Family& family) {
  std::vector<Sweep> sweeps;
  sweeps.reserve(family.axes.size());
  for (const Axis& axis : family.axes) sweeps.push_back({axis.name, TestValues(axis)});
  std::vector<PlannedRow> rows;
  for (const Point& point : Grid(sweeps)) {
    for (const Variant& variant : family.variants) {
      const PlannedRow row(family, variant, point);
      if (std::ranges::count(rows, row.name, &PlannedRow::name) == 0) rows.push_back(row);
    }
  }
  return rows;
}

// The real device, described as one of this type, so that families choose their kernels for that type.
Device Posing(Device device, DeviceType type) {
  device.type = type;
  device.compute_units = std::min<std::size_t>(device.compute_units, 2);
  if (type == DeviceType::kGpu) {
    device.float_vector_width = 1;
    device.local_memory_bytes = std::min<std::size_t>(device.local_memory_bytes, 48 << 10);
    device.max_group_size = std::min<std::size_t>(device.max_group_size, 1024);
  }
  return device;
}

std::optional<Case> DescribeIfSupported(const PlannedRow& row, const Device& device) try {
  return row.Describe(device);
} catch (const Unsupported&) {
  return std::nullopt;
}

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
      if (described->method.Launches().empty() && is_repeat) continue;
      const std::optional<RowError> mishap = Attempt([&] { RunTwiceAndVerify(context, *described); });
      EXPECT_FALSE(mishap) << mishap->message;
    }
  }
}

std::vector<const Family*> EachFamily() {
  std::vector<const Family*> each;
  for (const Family& family : families::All()) each.push_back(&family);
  return each;
}

INSTANTIATE_TEST_SUITE_P(Registry, EveryVariant, testing::ValuesIn(EachFamily()),
                         [](const auto& info) { return info.param->name; });

}  // namespace
}  // namespace clgauge
