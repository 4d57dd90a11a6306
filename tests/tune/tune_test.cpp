#include <string>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "model/buffer.h"
#include "tests/common/workspace.h"

namespace clgauge {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Each mode is another way to 2 * in[i]. The first is slower than the last by so much that no load hides it.
const std::string kModes = R"(kernel void k(global const uint* in, global uint* out, int mode) {
  const size_t i = get_global_id(0);
  volatile uint passes = mode == 0 ? 20000 : 0;
  while (passes > 0) passes--;
  out[i] = 2 * in[i];
  if (mode == 1) out[i] = 0;
  if (mode == 2) out[i << 36] = 0;
  while (mode == 7) passes++;
  if (mode == 3 && in[0] + in[1] + in[2] != SEEN) out[i] = 0;
}
#if MODE == 4
#error
#endif
)";

class Tune : public testing::Test {
 protected:
  void Describe(const std::string& modes, const std::string& seen = "0") const {
    workspace.Write("k.cl", kModes);
    workspace.Write("k.toml", fmt::format(R"toml(source = "k.cl"
options = "-DMODE={{mode}} -DSEEN={}"
tune = {{ mode = {}, require = ["mode != 6"] }}
buffers = {{ in = {{ count = 512, fill = "rand(1, 1000)" }}, out = {{ count = 512 }} }}
run = {{ kernel = "k", global = 512, local = 64 }}
check = {{ buffer = "out", expect = "2 * in(i)" }}
)toml",
                                          seen, modes));
  }

  Completed Run(std::vector<std::string> options = {"--knobs-only"}) const {
    options.insert(options.begin(),
                   {"tune", "k.toml", "--format", "json", "--budget", "500", "--timeout", "100"});
    return workspace.Run(options);
  }

  test::Workspace workspace;
};

TEST_F(Tune, PassesOverCandidatesThatFail) {
  Describe("[0, 1, 2, 4, 5, 6]");
  const Completed run = Run();
  ASSERT_EQ(run.exit.status, 0) << run.err;
  EXPECT_THAT(run.out,
              AllOf(HasSubstr(R"("mode": 5)"), HasSubstr(R"("build": 1)"), HasSubstr(R"("result": 1)"),
                    HasSubstr(R"("crash": 1)"), HasSubstr(R"("timed": 2)")));
  EXPECT_THAT(workspace.Read("k-tuned/k.html"), AllOf(HasSubstr("<circle"), HasSubstr("✓ 5")));
  const Completed again =
      workspace.Run({"--kernel", "k-tuned/k.toml", "--benchmark_min_time=0.001", "--benchmark_format=json"});
  EXPECT_THAT(again.out, AllOf(HasSubstr(R"("verified": 1)"), HasSubstr("-DMODE=5"))) << again.err;
}

TEST_F(Tune, PassesOverACandidateThatHangs) {
  Describe("[0, 7, 5]");
  const Completed run =
      workspace.Run({"tune", "k.toml", "--format", "json", "--knobs-only", "--budget", "40"});
  ASSERT_EQ(run.exit.status, 0) << run.err;
  EXPECT_THAT(run.out, AllOf(HasSubstr(R"("mode": 5)"), HasSubstr(R"("timeout": 1)")));
}

TEST_F(Tune, RefusesAWinnerThatIsRightForOneInputAlone) {
  const auto input = [](std::uint64_t i) {
    return 1 + static_cast<int>(999 * UnitInterval(RandomBits(RandomBits(Hash("in+0"), i), 0)));
  };
  Describe("[0, 3]", std::to_string(input(0) + input(1) + input(2)));
  const Completed run = Run();
  ASSERT_EQ(run.exit.status, 0) << run.err;
  EXPECT_THAT(run.out, AllOf(HasSubstr(R"("timed": 2)"), HasSubstr(R"("result": 1)"),
                             HasSubstr(R"("speedup": 1,)"), HasSubstr(R"("mode": 0)")));
  EXPECT_EQ(workspace.Read("k-tuned/k.cl"), kModes);
}

TEST_F(Tune, RefusesAKernelThatFailsAsWritten) {
  Describe("[1, 5]");
  EXPECT_EQ(Run().exit.status, 1);
  Describe("[4, 5]");
  EXPECT_EQ(Run().exit.status, 2);
}

TEST_F(Tune, ReplacesNoFile) {
  Describe("[0, 5]");
  for (const char* folder : {".", "k.cl", "k.cl/below"})
    EXPECT_EQ(Run({"-o", folder}).exit.status, 2) << folder;
  EXPECT_EQ(workspace.Read("k.cl"), kModes);
}

TEST_F(Tune, WritesATunedKernelBesideTheOriginalAndIsRightAtOtherSizes) {
  const std::string source =
      "float square(float x) { return pow(x, 2.0f); }\r\n"
      "kernel void k(global float* data, int n) {\r\n  int i = get_global_id(0);\r\n  if (i >= n) return;\r\n"
      "  float x = data[i];\r\n  for (int k = 0; k < 8; k++) x = square(x) / x;\r\n  data[i] = x + "
      "1;\r\n}\r\n"
      "kernel void other(global float* data, int n) { if (get_global_id(0) < n) data[get_global_id(0)] += "
      "square(1); }\r\n";
  workspace.Write("my k.cl", source);
  workspace.Write("k.toml", R"toml(source = "my k.cl"
params.n = 16384
buffers.data = { count = "n", fill = "rand(1, 2)" }
run = { kernel = "k", global = "up(n, 64)", local = 64 }
check = { buffer = "data", rtol = 1e-4, run = { kernel = "other", global = "up(n, 64)", local = 64 } }
)toml");
  const Completed run = workspace.Run({"tune", "k.toml", "--format", "json", "--budget", "8", "-o", "out"});
  ASSERT_EQ(run.exit.status, 0) << run.err;
  EXPECT_THAT(run.out, AllOf(HasSubstr(R"("id": "slow_operation")"), Not(HasSubstr("patch"))));
  EXPECT_EQ(workspace.Read("my k.cl"), source);
  EXPECT_EQ(workspace.Read("out/my k.cl"), source);
  EXPECT_THAT(workspace.Read("out/k_tuned.cl"),
              AllOf(HasSubstr("return pow(x, 2.0f);"), HasSubstr("void k_tuned")));
  EXPECT_THAT(workspace.Read("out/k_tuned.h"), HasSubstr("k_tuned_enqueue"));
  const Completed others =
      workspace.Run({"--kernel", "out/k.toml", "--set", "n=1,16384,20011", "--benchmark_min_time=1x"});
  EXPECT_EQ(others.exit.status, 0) << others.out << others.err;
}

}  // namespace
}  // namespace clgauge
