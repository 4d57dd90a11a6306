#include <fmt/core.h>
#include <gmock/gmock.h>

#include "analysis/family.h"
#include "execute/prepared_case.h"
#include "tests/common/workspace.h"

namespace clgauge {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view kSource = R"(
__kernel void unguarded(__global float* data) { data[get_global_id(0)] *= 2.0f; }
__kernel void grouped(__global float* data) { data[get_global_id(0)] = get_local_id(0); }
__kernel void sized(__global float* data) { data[get_global_id(0)] = get_global_size(0); }
__kernel void delicate(__global float* data) { data[get_global_id(0)] = (data[get_global_id(0)] + 1e9) - 1e9; }
__kernel void endless(__global volatile float* data) { for (;;) data[0] = 0; }
)";

std::string DescriptionOf(std::string_view kernel, int size) {
  return fmt::format(
      "source = 'k.cl'\nbuffers.data = {{ count = {1}, fill = 'rand(1, 2)' }}\n"
      "run = {{ kernel = '{0}', global = {1} }}",
      kernel, size);
}

// Runs and verifies one experiment on a kernel without a check, and returns its label.
std::string Try(std::string_view kernel, int size, std::string_view experiment) {
  static DeviceContext context("cpu");
  const ScratchDirectory folder;
  ReplaceFile(folder.path() / "k.cl", kSource);
  const Family family =
      MakeExperimentFamily(ParseDescription(DescriptionOf(kernel, size), folder.path() / "k.toml"), context);
  const Variant& variant = *std::ranges::find(family.variants, experiment, &Variant::name);
  const Case described{family.problem({}, context.device()), variant.method({}, context.device())};
  Instance instance(described.problem);
  PreparedCase trial(context, described, instance);
  trial.Run();
  trial.Verify();
  return described.method.label;
}

TEST(Experiments, AKernelWithoutABoundsCheckIsPaddedSafely) {
  EXPECT_EQ(Try("unguarded", 1009, "groups_medium"), "local size 256, global size 1024");
}

TEST(Experiments, ASizeThatTheKernelCanSeeIsLeftAlone) {
  EXPECT_THAT([] { Try("grouped", 1024, "groups_medium"); },
              ThrowsMessage<Unsupported>(HasSubstr("get_local_id")));
  EXPECT_THAT([] { Try("sized", 1009, "groups_medium"); },
              ThrowsMessage<Unsupported>(HasSubstr("global size")));
  EXPECT_EQ(Try("sized", 1024, "groups_medium"), "local size 256");
}

TEST(Experiments, OneThatChangesTheResultFailsEvenWithoutACheck) {
  EXPECT_THROW(Try("delicate", 16, "single_constants"), WrongResult);
  EXPECT_THROW(Try("unguarded", 16, "batched"), WrongResult);
  EXPECT_THROW(Try("unguarded", 16, "single_constants"), Unsupported);
}

TEST(Diagnose, TheBuildOutweighsATinyKernel) {
  const test::Workspace workspace;
  workspace.Write("k.cl", kSource);
  workspace.Write("k.toml", DescriptionOf("unguarded", 1));
  const Completed run = workspace.Run({"diagnose", "k.toml", "--format", "json"});
  EXPECT_EQ(run.exit.status, 0) << run.err;
  EXPECT_THAT(run.out, AllOf(HasSubstr(R"("id": "compile_time")"), HasSubstr(R"("name": "cached_use")")));
}

TEST(Diagnose, AnEndlessKernelTimesOut) {
  const test::Workspace workspace;
  workspace.Write("k.cl", kSource);
  workspace.Write("k.toml", DescriptionOf("endless", 1));
  const Completed run = workspace.Run({"diagnose", "k.toml", "--timeout", "1"});
  EXPECT_EQ(run.exit.status, 1);
  EXPECT_THAT(run.err, HasSubstr("timed out"));
}

}  // namespace
}  // namespace clgauge
