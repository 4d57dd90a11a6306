#include <gmock/gmock.h>

#include "support/stopwatch.h"
#include "support/text.h"
#include "tests/common/suite_run.h"

namespace clgauge::test {
namespace {

using results::Outcome;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> SmallAccess(std::vector<std::string> more = {}) {
  more.insert(more.end(), {"--set", "n=1000", "--set", "stride=32"});
  return ShortRun("^access/(tbb|strided|coalesced)", more);
}

TEST(Help, IsASubcommandToo) {
  EXPECT_EQ(test::Clgauge({"help"}).out, test::Clgauge({"--help"}).out);
  EXPECT_EQ(test::Clgauge({"help", "ab"}).out, test::Clgauge({"ab", "--help"}).out);
  EXPECT_EQ(test::Clgauge({"help", "nonesuch"}).exit.status, 2);
}

TEST(Run, GivesVerifiedRowsRatiosAndAFinding) {
  const SuiteRun run(SmallAccess({"--benchmark_context=rack=7"}));
  ASSERT_EQ(run.done.exit.status, 0) << run.done.err;
  const results::Row& row = run.Row("access/strided/n:1000/stride:32/manual_time");
  EXPECT_EQ(row.fields.Number("verified"), 1);
  EXPECT_NEAR(row.fields.Number("bytes_per_second").value() * row.real_seconds, 8000, 1e-6);
  EXPECT_NEAR(row.fields.Number("speedup_vs_tbb").value() * row.real_seconds,
              run.Row("access/tbb").real_seconds, 1e-15);
  EXPECT_FALSE(row.fields.Has("ceiling_fraction"));  // it fits in cache
  EXPECT_EQ(run.result.context.Text("rack"), "7");
  EXPECT_FALSE(run.result.context.Has("host_name"));
  EXPECT_EQ(run.result.findings.at(0).family, "access");
  EXPECT_THAT(run.done.out, testing::StartsWith("Device"));
  EXPECT_THAT(run.done.out, Not(HasSubstr("\x1b")));
}

TEST(Run, MeasuresTheCeilingsThatItNeedsAndNoOthers) {
  const SuiteRun run({"--benchmark_filter=^matmul/tbb", "--set", "n=64", "--benchmark_min_time=0.001"});
  ASSERT_EQ(run.result.rows.size(), 1);
  const results::Fields& row = run.result.rows[0].fields;
  const double share = row.Number("flops_per_second").value() / row.Number("arithmetic_ceiling_rate").value();
  EXPECT_NE(row.Has("ceiling_fraction"), row.Has("ceiling_moved"));
  EXPECT_NEAR(row.Number("ceiling_fraction").value_or(share) / share, 1, 1e-9);
  EXPECT_EQ(run.result.context.Number("ceiling_device_f32"),
            run.result.context.Number("ceiling_host_f32"));  // on a CPU
  EXPECT_FALSE(run.result.context.Has("ceiling_device_f64"));
  EXPECT_FALSE(run.result.context.Has("ceiling_device_copy"));
}

TEST(Run, WarmsUpAndMeasuresForAsLongAsItIsAsked) {
  for (const char* flag : {"--benchmark_min_warmup_time=1", "--benchmark_min_time=1"}) {
    const Stopwatch stopwatch;
    EXPECT_EQ(Clgauge(ShortRun("^access/tbb", {"--set", "n=100000", flag, "--timeout", "0.9"})).exit.status,
              0);
    EXPECT_GT(stopwatch.Seconds(), 1) << flag;
  }
}

TEST(Run, KeepsToACountOfIterationsWithAnyOtherFlag) {
  for (const char* flag : {"--benchmark_enable_random_interleaving", "--benchmark_repetitions=2"}) {
    const Stopwatch stopwatch;
    const SuiteRun run(ShortRun("^access/(tbb|coalesced)", {"--set", "n=9", "--benchmark_min_time=5x",
                                                            "--benchmark_min_warmup_time=0.3", flag}));
    EXPECT_GT(stopwatch.Seconds(), 0.6) << flag;
    EXPECT_EQ(run.Row("access/tbb").fields.Number("iterations"), 5) << flag;
    EXPECT_EQ(run.Row("access/coalesced").fields.Number("iterations"), 5) << flag;
  }
}

TEST(Run, FlushesCachesOnRequest) {
  const SuiteRun run(SmallAccess({"--flush-cache", "--benchmark_min_time=2x"}));
  EXPECT_EQ(run.done.exit.status, 0);
  EXPECT_TRUE(run.result.context.Has("cache_flushed"));
  EXPECT_EQ(run.Row("access/coalesced").fields.Text("memory_ceiling"), "device_copy");
}

TEST(Run, AddsToALogThatStandardOutputGoesTo) {
  const ScratchDirectory scratch;
  ReplaceFile(scratch.path() / "log", "earlier\n");
  for (const char* name : {"/dev/stdout", "log"}) {
    RunCommand(
        {.words = {"sh", "-c",
                   R"("$0" --benchmark_filter=^access/tbb --set n=9 --no-ceilings --benchmark_out=$1 >>log)",
                   ProgramPath(), name},
         .directory = scratch.path()});
  }
  EXPECT_THAT(ReadFile(scratch.path() / "log"),
              testing::MatchesRegex("earlier(.*\"benchmarks\".*1 verified.*){2}"));
}

TEST(Run, NeverWritesOverAKernelThatItReads) {
  const ScratchDirectory kernels;
  const std::string source = ReadFile(SourcePath() / "kernels/access.cl");
  ReplaceFile(kernels.path() / "access.cl", source);
  std::filesystem::create_symlink("access.cl", kernels.path() / "link");
  EXPECT_EQ(
      Clgauge(SmallAccess({"--kernel-dir", ".", "--benchmark_out=link"}), {}, kernels.path()).exit.status, 2);
  EXPECT_EQ(ReadFile(kernels.path() / "access.cl"), source);
}

TEST(Run, RepeatsInProcessesAndRepetitions) {
  const SuiteRun run(ShortRun("^access/tbb", {"--set", "n=9", "--runs", "2", "--benchmark_repetitions=2",
                                              "--benchmark_min_time=7x"}));
  std::vector<std::string> rows;
  rows.reserve(run.result.rows.size());
  for (const results::Row& row : run.result.rows) {
    rows.push_back(row.fields.Text("process") + ' ' +
                   (row.aggregate.empty() ? row.fields.Text("iterations") : row.aggregate));
  }
  EXPECT_THAT(rows, ElementsAre("0 7", "0 7", "0 mean", "0 median", "0 stddev", "0 cv", "1 7", "1 7",
                                "1 mean", "1 median", "1 stddev", "1 cv"));
}

TEST(Run, WritesOneFileForEachDevice) {
  const ScratchDirectory scratch;
  const Completed done =
      Clgauge(SmallAccess({"--device", "all", "--benchmark_out=result.json"}), {}, scratch.path());
  EXPECT_EQ(done.exit.status, 0);
  EXPECT_EQ(results::ReadDocument(scratch.path() / "result-0.json").rows.size(), 3);
}

TEST(Run, WritesOtherFormatsToStandardOutput) {
  EXPECT_EQ(
      results::ParseDocument(Clgauge(SmallAccess({"--benchmark_format=json"})).out, "output").rows.size(), 3);
  EXPECT_EQ(Split(Trim(Clgauge(SmallAccess({"--benchmark_format=csv"})).out), '\n').size(), 4);
  EXPECT_EQ(Clgauge(SmallAccess({"--benchmark_list_tests"})).out,
            "access/tbb/n:1000/manual_time\naccess/strided/n:1000/stride:32/manual_time\n"
            "access/coalesced/n:1000/manual_time\n");
}

TEST(Run, SkipsWhatWouldOutlastTheTimeout) {
  const SuiteRun run(ShortRun("^matmul/serial", {"--set", "n=8192", "--timeout", "10"}));
  EXPECT_EQ(run.done.exit.status, 0);
  EXPECT_THAT(run.Row("matmul/serial").message, HasSubstr("too long"));
}

struct BadKernel {
  std::string name;
  std::string body;
  std::string message;
};

class BadKernels : public testing::TestWithParam<BadKernel> {};

TEST_P(BadKernels, AreCaught) {
  const ScratchDirectory kernels;
  ReplaceFile(kernels.path() / "compile.cl",
              "kernel void halve(global const float* in, global float* out) { int i = get_global_id(0);" +
                  GetParam().body + "}");
  const SuiteRun run(ShortRun("^compile/(in_memory|cold)/program:small", {"--kernel-dir", kernels.path()}));
  EXPECT_EQ(run.done.exit.status, 1);
  ASSERT_EQ(run.result.rows.size(), 2);
  for (const results::Row& row : run.result.rows) {
    EXPECT_EQ(row.outcome, Outcome::kFailed);
    EXPECT_EQ(row.real_seconds, 0);
    EXPECT_THAT(row.message, HasSubstr(GetParam().message));
  }
}

INSTANTIATE_TEST_SUITE_P(
    Run, BadKernels,
    testing::Values(BadKernel{"wrong", "out[i] = i == 41 ? 7 : in[i] / 2;", "out[41] is 7, wanted 0."},
                    BadKernel{"idle", "", "out[0] is nan"},
                    BadKernel{"stray", "out[i] = in[i] / 2; if (i == 0) out[64] = in[64];",
                              "out of bounds: out[64]"}),
    [](const auto& info) { return info.param.name; });

TEST(Run, RefusesBadUsageAndKeepsTheOldFile) {
  const ScratchDirectory scratch;
  const std::filesystem::path file = scratch.path() / "kept.json";
  ReplaceFile(file, "earlier results");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"--benchmark_filter=no_such_row", "no row matches"},
      {"--benchmark_filter=(", "no regular expression"},
      {"--benchmark_min_time=soon", "neither seconds"},
      {"--benchmark_repetitions=0", "not a positive number"},
      {"--benchmark_format=xml", "one of console, json, csv"},
      {"--benchmark_out=/no/such/folder/a.json", "No such file"},
      {"--device=no such device", "matches none"},
      {"--kernel-dir=/no/such/folder", "no such folder"},
      {"--set=colour=1", "no axis 'colour'"},
      {"--set=n=0", "whole number from 1"},
      {"--set=op=move", "one of read, write"},
      {"--benchmark_perf_counters=CYCLES", "would count only"},
      {"--no-such-flag", "--no-such-flag"}};
  for (const auto& [flag, message] : cases) {
    const Completed done = Clgauge({"--benchmark_out=" + file.string(), flag});
    EXPECT_EQ(done.exit.status, 2) << flag;
    EXPECT_THAT(done.err, HasSubstr(message));
  }
  EXPECT_EQ(ReadFile(file), "earlier results");
}

TEST(Subcommands, ThatAreMisspeltAreNamed) {
  const Completed done = Clgauge({"comprae", "old.json", "new.json"});
  EXPECT_EQ(done.exit.status, 2);
  EXPECT_THAT(done.err, HasSubstr("no subcommand 'comprae'"));
}

TEST(Devices, SayWhyADriverIsMissing) {
  const ScratchDirectory vendors;
  const Environment environment{{"OCL_ICD_VENDORS", vendors.path()}};
  EXPECT_THAT(Clgauge({}, environment).err, HasSubstr("no ICD file"));
  ReplaceFile(vendors.path() / "gone.icd", "libgone.so\n");
  const Completed done = Clgauge({"devices"}, environment);
  EXPECT_EQ(done.exit.status, 2);
  EXPECT_THAT(done.err, HasSubstr("gone.icd names a library that does not load"));
}

TEST(Explain, TellsOfOneFamily) {
  EXPECT_THAT(Clgauge({"explain", "access"}).out, HasSubstr("stride"));
  EXPECT_EQ(Clgauge({"explain", "no_such_family"}).exit.status, 2);
}

TEST(Explain, IsWhatTheManualSays) {
  const std::string page = Clgauge({"explain", "--markdown"}).out;
  if (page.find("`clblast`") == std::string::npos || page.find("`openblas`") == std::string::npos) {
    GTEST_SKIP() << "the manual describes a build with both of matmul's peers";
  }
  EXPECT_TRUE(page == ReadFile(SourcePath() / "docs/families.md"))
      << "run: build/clgauge explain --markdown > docs/families.md";
}

}  // namespace
}  // namespace clgauge::test
