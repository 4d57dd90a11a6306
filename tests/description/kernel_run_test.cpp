#include <fmt/format.h>
#include <gmock/gmock.h>

#include "results/read.h"
#include "tests/common/workspace.h"

namespace clgauge::test {
namespace {

using results::Outcome;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kKernelRunSource = R"(typedef uchar byte;
typedef struct { float x; byte tags[2]; } Pair;
__kernel void add(__global int* data, int amount) { data[get_global_id(0)] += amount; }
__kernel void copy(__global const int* in, __global int* data) { data[get_global_id(0)] = in[get_global_id(0)]; }
__kernel void idle(__global int* data, __global int* out) {}
__kernel void tag(__global int* data, Pair pair, byte more) { data[get_global_id(0)] = pair.tags[1] + more; }
__kernel __attribute__((reqd_work_group_size(4, 1, 1))) void fixed(__global int* data, __local int* room) {}
__kernel void misbehave(__global volatile int* data, int mode) {
  if (mode == 1) data[get_global_size(0)] = 0;
  if (mode == 2) data[1L << 45] = 0;
  while (mode == 3) data[0] = 0;
})";

class KernelRun : public testing::Test {
 protected:
  // `rest` goes on from the table of buffers.
  Completed Run(std::string_view rest, std::vector<std::string> flags = {},
                std::string_view source = kKernelRunSource) {
    workspace_.Write("k.cl", source);
    workspace_.Write("k.toml", fmt::format("source = 'k.cl'\n[params]\nn = 8\nmode = 0\n[buffers]\n"
                                           "data = {{ count = 'n', fill = 'i' }}\n{}\n",
                                           rest));
    flags.insert(flags.end(), {"--kernel", "k.toml", "--benchmark_min_time=3x", "--benchmark_out=out.json"});
    return workspace_.Run(flags);
  }

  std::vector<results::Row> Rows() const {
    return results::ParseDocument(workspace_.Read("out.json"), "out.json").rows;
  }

  Workspace workspace_;
};

TEST_F(KernelRun, EveryExampleIsVerified) {
  int examples = 0;
  for (const auto& file : std::filesystem::directory_iterator(SourcePath() / "docs/examples")) {
    if (file.path().extension() != ".toml") continue;
    const Completed run = workspace_.Run(
        {"--kernel", file.path(), "--set", "n=48", "--benchmark_min_time=3x", "--benchmark_out=out.json"});
    ASSERT_EQ(run.exit.status, 0) << file << run.out << run.err;
    EXPECT_THAT(run.err, Not(HasSubstr("untouched")));
    for (const results::Row& row : Rows())
      EXPECT_EQ(row.fields.Number("verified"), 1) << row.name << row.message;
    ++examples;
  }
  EXPECT_EQ(examples, 8);
}

TEST_F(KernelRun, NestedLoopsCountAndEachIterationStartsFromTheFill) {
  const Completed run = Run(R"(
    [[run]]
    repeat = 4
    counter = "stage"
    [[run.run]]
    kernel = "add"
    global = "n"
    repeat = "stage"
    counter = "amount"
    [[check]]
    buffer = "data"
    expect = "data(i) + 4")",
                            {"--set", "n=3,5"});
  ASSERT_EQ(run.exit.status, 0) << run.out << run.err;
  EXPECT_EQ(Rows().at(1).name, "k/opencl/n:5/manual_time");
}

TEST_F(KernelRun, TypedefsAndArraysInStructsGetTheirLayoutFromTheDevice) {
  const Completed run = Run(R"(
    [[run]]
    kernel = "tag"
    global = "n"
    args = { pair = { "tags[1]" = 200 }, more = 255 }
    [[check]]
    buffer = "data"
    expect = 455)");
  EXPECT_EQ(run.exit.status, 0) << run.out << run.err;
}

TEST_F(KernelRun, FilesFillAndCheck) {
  const std::vector<int> numbers{7, -1, 4, 4, 0, 9, 2, 3};
  workspace_.Write("numbers.bin",
                   {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(int)});
  const Completed run =
      Run("in = { file = 'numbers.bin' }\n[[run]]\nkernel = 'copy'\nglobal = 'n'\n"
          "[[check]]\nbuffer = 'data'\nfile = 'numbers.bin'");
  EXPECT_EQ(run.exit.status, 0) << run.out << run.err;
}

TEST_F(KernelRun, WithoutACheckARowSaysSo) {
  const Completed run = Run("[[run]]\nkernel = 'add'\nglobal = 'n'\nargs = { amount = 1 }");
  EXPECT_THAT(run.out, HasSubstr("UNVERIFIED"));
  EXPECT_EQ(Rows().at(0).name, "k/opencl/manual_time");
  EXPECT_EQ(Rows().at(0).fields.Number("verified"), 0);
}

TEST_F(KernelRun, AnIdleKernelFailsOrIsWarnedOf) {
  const std::string idle = "out = { count = 'n' }\n[[run]]\nkernel = 'idle'\nglobal = 'n'\n[[check]]\n";
  EXPECT_EQ(Run(idle + "buffer = 'out'\nexpect = 0").exit.status, 1);
  EXPECT_THAT(Rows().at(0).message, HasSubstr("out[0]"));
  EXPECT_EQ(Run(idle + "buffer = 'out'\nexpect = 0\nreduce = 'sum'").exit.status, 1);
  EXPECT_EQ(Run(idle + "buffer = 'out'\nrun = { kernel = 'idle', global = 'n' }").exit.status, 1);
}

TEST_F(KernelRun, AFaultCostsItsOwnRow) {
  const Completed run =
      Run("[[run]]\nkernel = 'misbehave'\nglobal = 'n'", {"--set", "mode=1,2,3,4", "--timeout", "3"});
  EXPECT_EQ(run.exit.status, 1);
  const std::vector<results::Row> rows = Rows();
  ASSERT_EQ(rows.size(), 4);
  EXPECT_THAT(rows[0].message, HasSubstr("out of bounds: data[8]"));
  EXPECT_THAT(rows[1].message, HasSubstr("crashed"));
  EXPECT_THAT(rows[2].message, HasSubstr("timed out"));
  EXPECT_EQ(rows[3].outcome, Outcome::kTimed);
}

TEST_F(KernelRun, AnOverwrittenInputDoesNotReachTheNextVariant) {
  const Completed run = Run(R"(
    in = { count = "n", fill = "i + 1" }
    [[run]]
    kernel = "spoil"
    global = "n"
    [[variant]]
    name = "right"
    run = { kernel = "copy", global = "n" }
    [[check]]
    buffer = "data"
    expect = "i + 1")",
                            {}, std::string(kKernelRunSource) + R"(
    __kernel void spoil(__global const int* in, __global int* data) { *(__global volatile int*)in = 0; })");
  EXPECT_EQ(run.exit.status, 1) << run.out << run.err;
  const std::vector<results::Row> rows = Rows();
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].outcome, Outcome::kFailed);
  EXPECT_EQ(rows[1].outcome, Outcome::kTimed) << rows[1].message;
}

TEST_F(KernelRun, ASkippedRowStoresNoFolderOfTheUsers) {
  workspace_.Write("private/k.cl", kKernelRunSource);
  workspace_.Write(
      "private/k.toml",
      "source = 'k.cl'\nparams = { amount = 1, group = [3, 4] }\nbuffers.data = { count = 8, fill = 0 }\n"
      "run = { kernel = 'add', global = 8, local = 'group' }");
  const Completed run =
      workspace_.Run({"--kernel", "private/k.toml", "--benchmark_min_time=1x", "--benchmark_out=out.json"});
  ASSERT_EQ(run.exit.status, 0) << run.out << run.err;
  EXPECT_EQ(Rows().at(0).outcome, Outcome::kSkipped);
  EXPECT_THAT(Rows().at(0).message, AllOf(HasSubstr("k.toml:4"), Not(HasSubstr("private"))));
}

TEST_F(KernelRun, AMistakeIsRefusedWithItsLineAndRemedy) {
  const std::string add = "[[run]]\nkernel = 'add'\nglobal = 'n'\n";
  const std::vector<std::array<std::string, 3>> refusals{
      {add, ":7: run", "'int amount' of add; add amount to [params]"},
      {add + "args = { amount = 0.5 }", ":10: run.args.amount", "no int holds"},
      {add + "args = { amuont = 1 }", ":10: run.args.amuont", "it has data, amount"},
      {add + "local = 3\nargs = { amount = 1 }", ":9: run.global", "up(n, 3)"},
      {add + "args = { amount = 1 }\n[[check]]\nbuffer = 'data'\nexpect = 'dat(i)'", ":13: check.expect",
       "data(k)"},
      {"[[run]]\nkernel = 'tag'\nglobal = 1\nargs = { pair = { w = 1, x = 2 }, more = 1 }",
       ":10: run.args.pair", "no field 'w' that holds numbers"},
      {"[[run]]\nkernel = 'ad'\nglobal = 1", ":8: run.kernel", "add"},
      {"[[run]]\nkernel = 'fixed'\nglobal = 8\nlocal = 8\nargs = { room = 1 }", ":10: run.local",
       "a local size of 4"},
      {"[[run]]\nkernel = 'fixed'\nglobal = 8", ":7: run", "args = { room ="},
      {"in = { count = 8 }\n[[run]]\nkernel = 'copy'\nglobal = 8", ":7: buffers.in", "give it a fill"}};
  for (const auto& [rest, place, remedy] : refusals) {
    const Completed run = Run(rest);
    EXPECT_EQ(run.exit.status, 2) << rest;
    EXPECT_THAT(run.err, AllOf(HasSubstr("k.toml" + place), HasSubstr(remedy)));
  }
}

TEST_F(KernelRun, AnIncludeFolderIsRelativeToTheDescription) {
  workspace_.Write("project/headers/value.h", "#define VALUE 7\n");
  workspace_.Write("project/k.cl",
                   "#include <value.h>\n__kernel void k(__global int* out) { *out = VALUE; }");
  workspace_.Write("project/k.toml",
                   "source = 'k.cl'\noptions = '-I headers'\nbuffers.out.count = 1\n"
                   "run = { kernel = 'k', global = 1 }\ncheck = { buffer = 'out', expect = 7 }");
  const Completed run = workspace_.Run({"--kernel", "project/k.toml", "--benchmark_min_time=1x"});
  EXPECT_EQ(run.exit.status, 0) << run.out << run.err;
}

TEST_F(KernelRun, ACompilerErrorIsAtTheUsersOwnLine) {
  workspace_.Write("parts/a.h", "\n\n\nint Broken(void) { return missing; }\n");
  const Completed run =
      Run("[[run]]\nkernel = 'k'\nglobal = 1", {},
          "#include \"parts/a.h\"\n#if 0\n#include \"parts/a.h\"\n#endif\n__kernel void k() { lost; }");
  EXPECT_EQ(run.exit.status, 2);
  EXPECT_THAT(run.err, AllOf(HasSubstr("parts/a.h:4:"), HasSubstr("k.cl:5:")));
}

}  // namespace
}  // namespace clgauge::test
