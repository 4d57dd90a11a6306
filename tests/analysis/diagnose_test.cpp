#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/common/workspace.h"

namespace clgauge {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Diagnose : public testing::Test {
 protected:
  // Its kernel is k, on one buffer `data` of 64 ones.
  Completed Run(const std::string& source, std::vector<std::string> options = {},
                std::string_view more = "") const {
    workspace.Write("k.cl", source);
    workspace.Write("k.toml", fmt::format("source = 'k.cl'\nbuffers.data = {{ count = 64, fill = 1 }}\nrun = "
                                          "{{ kernel = 'k', global = 64 }}\n{}",
                                          more));
    options.insert(options.begin(), {"diagnose", "k.toml", "--budget", budget});
    return workspace.Run(options);
  }

  test::Workspace workspace;
  std::string budget = "0.01";  // enough to time and to count
};

TEST_F(Diagnose, CountsTheWorkAndBatchesAnUpdateInPlace) {
  budget = "600";
  const Completed run = Run("kernel void k(global float* data) { data[get_global_id(0)] += 1; }",
                            {"--format", "json"}, "check = { buffer = 'data', expect = 2 }");
  ASSERT_EQ(run.exit.status, 0) << run.err;
  EXPECT_THAT(run.out, AllOf(HasSubstr(R"("verified": true)"), HasSubstr(R"("bytes": 512)"),
                             HasSubstr(R"("flops": 64)"), HasSubstr(R"("name": "cold_use")"),
                             Not(HasSubstr("wrong result"))));
}

TEST_F(Diagnose, NamesTheLineOfAWriteFarOutOfBounds) {
  const Completed run =
      Run("kernel void k(global float* data) {\n  size_t i = get_global_id(0);\n  data[i << 36] = 2;\n}",
          {"--format", "json"});
  EXPECT_EQ(run.exit.status, 1) << run.err;
  EXPECT_THAT(run.out, AllOf(HasSubstr(R"("id": "out_of_bounds")"), HasSubstr(R"("line": 3)")));
}

TEST_F(Diagnose, AnEndlessKernelTimesOut) {
  const Completed run =
      Run("kernel void k(global volatile float* data) { for (;;) data[0] = 0; }", {"--timeout", "3"});
  EXPECT_EQ(run.exit.status, 1);
  EXPECT_THAT(run.err, HasSubstr("timed out"));
}

TEST_F(Diagnose, SourceThatClangCannotReadCostsOnlyTheCounts) {
  budget = "600";
  const Completed run =
      Run("#ifndef POCL_DEVICE_ADDRESS_BITS\n#error not for this compiler\n#endif\nkernel void k(global "
          "float* data) { "
          "data[get_global_id(0)] *= 2; }",
          {"--format", "json"});
  ASSERT_EQ(run.exit.status, 0) << run.err;
  EXPECT_THAT(run.out,
              AllOf(HasSubstr("not for this compiler"), HasSubstr(R"("change": "-cl-fast-relaxed-math")")));
}

TEST_F(Diagnose, CountsTheBranchThatTheDriverBuilds) {
  // Whichever way the driver goes, Clang must: the other way is out of bounds.
  for (const char* macro : {"__OPENCL_VERSION__", "__OPENCL_C_VERSION__"}) {
    const auto source = [&](const char* relation) {
      return fmt::format(
          "kernel void k(global float* data) {{\n#if {} {} 200\ndata[get_global_id(0)] = 2;\n#endif\n}}",
          macro, relation);
    };
    for (const char* relation : {"<", ">="}) {
      const Completed run =
          Run(source(relation), {"--format", "json"}, "check = { buffer = 'data', expect = 1 }");
      if (run.exit.ok()) {
        EXPECT_THAT(run.out, HasSubstr(R"("bytes": 0)")) << macro << relation;
      }
    }
  }
}

TEST_F(Diagnose, WarnsAsACompilerDoesAndDropsWhatTheKernelPrints) {
  workspace.Write(
      "gpu/k.cl",
      "kernel void k(global float* data) {\n  printf(\"hello\");\n  data[get_global_id(0) + 1] = 2;\n}");
  workspace.Write("gpu/k.toml",
                  "source = 'k.cl'\nbuffers.data = { count = 64 }\nrun = { kernel = 'k', global = 64 }");
  const Completed run = workspace.Run({"diagnose", "gpu/k.toml", "--budget", "0.01", "--format", "gcc"});
  EXPECT_THAT(run.out, AllOf(testing::StartsWith("gpu/k.cl:3: error: "), HasSubstr("[out_of_bounds]\n")));
  EXPECT_THAT(run.out + run.err, Not(HasSubstr("hello")));
}

TEST_F(Diagnose, ACapturedLaunchKeepsWhatVariedAndGetsNoGuesses) {
  budget = "600";
  const Completed run =
      Run("kernel void k(global int* data, int n) { data[get_global_id(0)] = get_global_id(0) / n; }",
          {"--format", "json", "--no-ceilings"},
          "params.n = 7\n# A launch that was captured from a program.\n"
          "# In the program, these varied: n and the global size.\n");
  ASSERT_EQ(run.exit.status, 0) << run.err;
  EXPECT_THAT(run.out, AllOf(HasSubstr("what varies in the program"), Not(HasSubstr("make n constant")),
                             Not(HasSubstr("cold_use"))));
}

TEST_F(Diagnose, EachFindingCanBeExplained) {
  for (const char* id : {"barriers", "aliasing", "small_transfers"}) {
    const Completed run = workspace.Run({"explain", id});
    EXPECT_EQ(run.exit.status, 0) << id;
    EXPECT_THAT(run.out, HasSubstr("says this of")) << id;
  }
}

TEST_F(Diagnose, ThePageReplacesNoInput) {
  const std::string source = "#include \"k.h\"\nkernel void k(global float* data) {}";
  workspace.Write("k.h", "// a header");
  for (const char* input : {"k.cl", "k.toml", "k.h"})
    EXPECT_EQ(Run(source, {"-o", input}).exit.status, 2) << input;
  EXPECT_EQ(workspace.Read("k.cl"), source);
  EXPECT_EQ(workspace.Read("k.h"), "// a header");
}

}  // namespace
}  // namespace clgauge
