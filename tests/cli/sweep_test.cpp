// Runs of users' descriptions: several at once, with variants, and with combinations that cannot run.

#include <gmock/gmock.h>

#include "tests/common/suite_run.h"

namespace clgauge::test {
namespace {

using results::Outcome;

class Sweep : public testing::Test {
 protected:
  Sweep() {
    ReplaceFile(folder_.path() / "k.cl", R"(
#if T == 3
#error unsupported
#endif
kernel void set(global int* y) { y[get_global_id(0)] = 1; }
kernel void add(global int* y) { y[get_global_id(0)] += 1; })");
  }

  std::string Describe(const std::string& name, const std::string& params,
                       const std::string& more = "") const {
    const std::filesystem::path file = folder_.path() / (name + ".toml");
    ReplaceFile(file, "source = 'k.cl'\noptions = '-DT={T}'\nparams = { " + params + R"( }
buffers.y.count = 64
run = [{ kernel = 'set', global = 64, local = 'group' }, { kernel = 'add', global = 64, repeat = 2 }]
check = [{ buffer = 'y', expect = 3 }]
)" + more);
    return file;
  }

  ScratchDirectory folder_;
};

TEST_F(Sweep, SkipsWhatDoesNotBuildOrLaunch) {
  const SuiteRun run(ShortRun(".", {"--kernel", Describe("k", "T = [1, 3], group = [8, 48]")}));
  EXPECT_EQ(run.done.exit.status, 0) << run.done.err;
  EXPECT_EQ(run.Row("k/opencl/T:1/group:8").outcome, Outcome::kTimed);
  EXPECT_EQ(run.Row("k/opencl/T:1/group:48").outcome, Outcome::kSkipped);
  EXPECT_EQ(run.Row("k/opencl/T:3/group:8").outcome, Outcome::kSkipped);
  EXPECT_THAT(run.Row("k/opencl/T:3/group:8").message, testing::HasSubstr("k.cl:3"));
}

TEST_F(Sweep, WithNothingToRunIsRefused) {
  const SuiteRun run(ShortRun(".", {"--kernel", Describe("k", "T = 3, group = [8, 16]")}));
  EXPECT_EQ(run.done.exit.status, 2);
  EXPECT_TRUE(run.result.rows.empty());
}

TEST_F(Sweep, TakesSeveralDescriptionsAndGivesEachItsSettings) {
  const std::string first = Describe("first", "T = 1, group = 8, own = 1");
  const SuiteRun run(ShortRun(
      ".", {"--kernel", first, "--kernel", Describe("second", "T = 1, group = 8"), "--set", "own=5"}));
  EXPECT_EQ(run.Row("first/opencl/own:5/").outcome, Outcome::kTimed);
  EXPECT_EQ(run.Row("second/opencl/manual_time").outcome, Outcome::kTimed);
  EXPECT_FALSE(run.result.context.Has("git_commit"));  // it would be clgauge's
  EXPECT_EQ(Clgauge({"--kernel", first, "--kernel", first}).exit.status, 2);
}

TEST_F(Sweep, TimesEachKernelAndSetsVariantsAgainstTheHost) {
  ReplaceFile(folder_.path() / "cpu.cpp",
              "void set(int* y) { for (int i = 0; i < 64; ++i) y[i] = 1; }\nvoid add(int* y) { for (int i = "
              "0; i < 64; ++i) ++y[i]; }");
  const SuiteRun run(ShortRun(
      ".",
      {"--kernel", Describe("k", "T = 1, group = 8", "variant = [{ name = 'mine', host = 'cpu.cpp' }]")}));
  const results::Row& row = run.Row("k/opencl");
  EXPECT_GT(row.fields.Number("kernel_seconds_set"), 0);
  EXPECT_GT(row.fields.Number("kernel_seconds_add"), 0);
  const double speedup = run.Row("k/mine").real_seconds / row.real_seconds;
  EXPECT_NEAR(row.fields.Number("speedup_vs_tbb").value() / speedup, 1, 1e-9);
  EXPECT_THAT(run.result.findings.at(0).text, testing::StartsWith(speedup > 1 ? "opencl" : "mine"));
}

TEST_F(Sweep, NeverWritesOverItsInputs) {
  const std::string description = Describe("k", "T = 1, group = 8");
  for (const std::string& input : {description, (folder_.path() / "k.cl").string()}) {
    const std::string before = ReadFile(input);
    EXPECT_EQ(Clgauge({"--kernel", description, "--benchmark_out=" + input}).exit.status, 2);
    EXPECT_EQ(ReadFile(input), before);
  }
}

}  // namespace
}  // namespace clgauge::test
