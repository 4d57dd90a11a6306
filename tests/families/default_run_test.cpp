// What the whole suite plans and concludes on several kinds of device. Nothing here runs a kernel.
#include <algorithm>
#include <optional>
#include <set>
#include <string>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "measure/ceilings.h"
#include "output/lessons.h"
#include "support/files.h"
#include "tests/common/program.h"
#include "tests/families/made_up_run.h"
#include "tests/families/small_rows.h"

namespace clgauge::families {
namespace {

class DefaultRun : public testing::TestWithParam<Device> {};

TEST_P(DefaultRun, QuickHasTheRowsOfEveryLesson) {
  const std::vector<FamilyFindings> findings =
      FindingsOf(All(), MadeUpRun(GetParam(), {.quick = true}, [] { return 1; }));
  for (const Family& family : All()) {
    const auto found = std::ranges::find(findings, family.name, &FamilyFindings::family);
    const auto applies = [](const Technique& technique) { return technique.AppliesTo(GetParam()); };
    EXPECT_EQ(found == findings.end() ? 0 : std::ssize(found->lessons),
              std::ranges::count_if(family.techniques, applies))
        << family.name;
  }
}

TEST_P(DefaultRun, EachLessonPointsToCodeThatExists) {
  for (const FamilyFindings& found : FindingsOf(All(), MadeUpRun(GetParam(), {}, [] { return 1; }))) {
    for (const Lesson& lesson : found.lessons) {
      if (lesson.file.empty()) continue;
      EXPECT_TRUE(lesson.file.starts_with("kernels/")) << "only those are installed";
      const std::string code = ReadFile(test::SourcePath() / lesson.file);
      if (!lesson.kernel.empty()) {
        EXPECT_NE(code.find(" " + lesson.kernel + "("), std::string::npos)
            << lesson.kernel << " in " << lesson.file;
      }
    }
  }
}

TEST_P(DefaultRun, GroupsShrinkToTheDevicesLimit) {
  for (const PlannedRow& row : PlanRows(All(), GetParam(), {.filter = "-/local_size/"})) {
    const std::optional<Case> described = DescribeIfSupported(row, GetParam());
    if (!described) continue;
    for (const Launch* launch : described->method.Launches()) {
      EXPECT_LE(Volume(launch->local), GetParam().max_group_size) << row.name;
    }
  }
}

TEST_P(DefaultRun, SetsEveryMemoryCeiling) {
  std::set<Resource> resources;
  for (const PlannedRow& row : PlanRows(All(), GetParam(), {.filter = "^stream/tuned/"})) {
    const Case described = row.Describe(GetParam());
    for (const Buffer& buffer : described.AllBuffers())
      EXPECT_LT(buffer.bytes(), GetParam().max_buffer_bytes);
    for (const Demand& demand : DemandsOf(described, GetParam(), false))
      resources.insert(demand.ceiling.resource);
  }
  EXPECT_THAT(resources,
              testing::ElementsAre(Resource::kRead, Resource::kWrite, Resource::kCopy, Resource::kTriad));
}

INSTANTIATE_TEST_SUITE_P(MadeUp, DefaultRun, testing::Values(MadeUpCpu(), MadeUpGpu(), MadeUpSmallGpu()),
                         [](const auto& info) { return info.param.name; });

TEST(Families, HaveAnAxisThatTheWorkGrowsWith) {
  const std::set<std::string> of_fixed_size{"compile", "launch"};  // their kernels do next to nothing
  for (const Family& family : All()) {
    const bool grows = std::ranges::any_of(family.axes, [](const Axis& axis) { return axis.growth > 0; });
    EXPECT_NE(grows, of_fixed_size.contains(family.name)) << family.name;
  }
}

RC_GTEST_PROP(Findings, GoIntoWordsWhicheverRowsRanAndHoweverFast, (bool on_cpu)) {
  const Device device = on_cpu ? MadeUpCpu() : MadeUpGpu();
  std::vector<RunRow> rows;
  for (const PlannedRow& row : PlanRows(All(), device, {})) {
    const int microseconds = *rc::gen::resize(100, rc::gen::inRange(-200, 1000));
    if (microseconds > 0) rows.push_back(MadeUpRow(row, device, 1e-6 * microseconds));
  }
  const std::vector<FamilyFindings> findings = FindingsOf(All(), MadeUpRun(device, rows));
  for (const FamilyAnswer& paragraph : InWords(findings))
    RC_ASSERT(paragraph.text.find('{') == std::string::npos);
  const std::string lessons = LargestLessons(RankLessons(findings));
  RC_ASSERT(lessons.find(" 1. ") != std::string::npos && lessons.find(" 6. ") == std::string::npos);
}

}  // namespace
}  // namespace clgauge::families
