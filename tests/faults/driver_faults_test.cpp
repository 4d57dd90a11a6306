// Whatever the driver does, a run ends in a right result or a clear message.

#include <csignal>

#include <gmock/gmock.h>

#include "support/text.h"
#include "tests/common/suite_run.h"

namespace clgauge::test {
namespace {

using results::Outcome;
using testing::HasSubstr;

Environment Fault(const std::string& fault, const std::string& kernel = "strided") {
  return {{"LD_PRELOAD", CLGAUGE_FAULTY_DRIVER}, {"CLGAUGE_FAULT", fault}, {"CLGAUGE_FAULT_KERNEL", kernel}};
}

// tbb runs first, then strided, then coalesced.
std::vector<std::string> AccessRows(std::vector<std::string> more = {}) {
  more.insert(more.end(), {"--set", "n=100000", "--set", "stride=2"});
  return ShortRun("^access/(tbb|strided|coalesced)", more);
}

void ExpectOnlyStridedEnds(const SuiteRun& run, Outcome outcome, const std::string& message) {
  EXPECT_EQ(run.done.exit.status, outcome == Outcome::kFailed ? 1 : 0);
  EXPECT_EQ(run.Row("access/strided").outcome, outcome);
  EXPECT_THAT(run.Row("access/strided").message, HasSubstr(message));
  EXPECT_THAT(run.done.out, HasSubstr(message));
  EXPECT_EQ(run.Row("access/tbb").outcome, Outcome::kTimed);
  EXPECT_EQ(run.Row("access/coalesced").outcome, Outcome::kTimed);
  EXPECT_FALSE(run.result.context.Has("incomplete"));
}

class FalseEvents : public testing::TestWithParam<std::string> {};

TEST_P(FalseEvents, GiveWayToTheWallClock) {
  const SuiteRun run(AccessRows(), Fault(GetParam()));
  const results::Row& row = run.Row("access/coalesced");
  EXPECT_EQ(run.done.exit.status, 0);
  EXPECT_EQ(row.fields.Text("clock"), "wall");
  EXPECT_NEAR(row.real_seconds / row.fields.Number("wall_seconds").value(), 1, 1e-9);
  EXPECT_THAT(run.done.err, HasSubstr("timed by the wall clock"));
  EXPECT_THAT(run.result.context.Text("doubts"), HasSubstr("event times"));
}

INSTANTIATE_TEST_SUITE_P(Driver, FalseEvents,
                         testing::Values("events_zero", "events_reversed", "events_too_short",
                                         "events_too_long"),
                         [](const auto& info) { return info.param; });

TEST(Driver, ThatAllocatesTooLateCostsOneRow) {
  ExpectOnlyStridedEnds(SuiteRun(AccessRows(), Fault("allocation_fails")), Outcome::kSkipped,
                        "ALLOCATION_FAILURE");
}

TEST(Driver, ThatLosesTheDeviceCostsOneRow) {
  ExpectOnlyStridedEnds(SuiteRun(AccessRows(), Fault("device_lost")), Outcome::kFailed,
                        "CL_OUT_OF_RESOURCES");
}

TEST(Driver, ThatCrashesCostsOneRow) {
  const SuiteRun run(AccessRows({"--benchmark_repetitions=3", "--benchmark_enable_random_interleaving"}),
                     Fault("crash"));
  ExpectOnlyStridedEnds(run, Outcome::kFailed, "crashed");
  EXPECT_EQ(std::ranges::count_if(run.result.rows, &results::Row::IsTimedRepetition), 6);
}

TEST(Driver, ThatCrashesInACeilingCostsNoRow) {
  const SuiteRun run(
      {"--benchmark_filter=^access/coalesced", "--set", "n=1000", "--flush-cache", "--benchmark_min_time=1x"},
      Fault("crash", "copy_lines"));
  EXPECT_EQ(run.done.exit.status, 0);
  EXPECT_EQ(run.Row("access/coalesced").outcome, Outcome::kTimed);
  EXPECT_FALSE(run.Row("access/coalesced").fields.Has("ceiling_fraction"));
  EXPECT_THAT(run.done.err, HasSubstr("device_copy could not be measured"));
}

// Six families are enough to be compiled ahead, which on a CPU launches their kernels.
TEST(Driver, ThatCrashesWhileCompilingAheadCostsOneRow) {
  const SuiteRun run(
      ShortRun("^(contention/global_int/.*slots:64|(reduction|fusion|black_scholes)/tbb/n:(1048576|4096)/|"
               "spigot/tbb/items:1/|launch/batched/launches:1/)"),
      Fault("crash", "global_int"));
  ASSERT_EQ(run.result.rows.size(), 6);
  for (const results::Row& row : run.result.rows)
    EXPECT_EQ(row.outcome, row.name.starts_with("contention") ? Outcome::kFailed : Outcome::kTimed)
        << row.name;
}

TEST(Driver, ThatHangsCostsOneRow) {
  const SuiteRun warm_caches(AccessRows());
  ExpectOnlyStridedEnds(SuiteRun(AccessRows({"--timeout", "5"}), Fault("hang")), Outcome::kFailed,
                        "timed out after 5 s");
}

TEST(Driver, ThatStopsRunningAKernelIsCaughtAfterTheLastIteration) {
  ExpectOnlyStridedEnds(SuiteRun(AccessRows({"--benchmark_repetitions=2"}), Fault("works_only_once")),
                        Outcome::kFailed, "never written");
}

TEST(Driver, ThatCrashesAtTheStartIsNamed) {
  const SuiteRun run(AccessRows(), Fault("crash_at_start"));
  EXPECT_EQ(run.done.exit.status, 2);
  EXPECT_THAT(run.done.err, HasSubstr("driver failed to start"));
}

TEST(Driver, WhoseBuildFailsCostsOneFamily) {
  const SuiteRun run(ShortRun("^(access/coalesced|transpose/naive)", {"--set", "n=64"}),
                     Fault("build_fails"));
  EXPECT_EQ(run.done.exit.status, 1);
  EXPECT_THAT(run.Row("access/coalesced").message, HasSubstr("the compiler gave up"));
  EXPECT_EQ(run.Row("transpose/naive").outcome, Outcome::kTimed);
}

TEST(Driver, WhoseKernelsAllowSmallerGroupsThanTheDeviceGetsThose) {
  const SuiteRun run(AccessRows(), Fault("small_groups"));
  EXPECT_EQ(run.done.exit.status, 0);
  EXPECT_EQ(run.Row("access/coalesced").fields.Text("local_size"), "16");
  EXPECT_EQ(run.Row("access/coalesced").fields.Number("verified"), 1);
}

TEST(Driver, OfAmdTakesARequiredGroupBeyondItsLimitAndNamesTheCard) {
  const ScratchDirectory folder;
  ReplaceFile(folder.path() / "k.cl",
              "__attribute__((reqd_work_group_size(1024, 1, 1))) kernel void k(global int* y) { "
              "y[get_global_id(0)] = 1; }");
  ReplaceFile(folder.path() / "k.toml",
              "source = 'k.cl'\nbuffers.y.count = 1024\nrun = [{ kernel = 'k', global = 1024 }]\ncheck = [{ "
              "buffer = 'y', expect = 1 }]");
  const SuiteRun run(ShortRun(".", {"--kernel", folder.path() / "k.toml"}), Fault("amd"));
  EXPECT_EQ(run.Row("k/opencl").fields.Number("verified"), 1);
  EXPECT_EQ(run.result.context.Text("cl_board"), "Radeon RX 7900 XT");
}

TEST(Driver, WithAnOlderOrSmallerLanguageSkipsItsKernels) {
  for (const auto& [fault, reason] : {std::pair("opencl_c_1_1", "1.1"), {"embedded", "64-bit"}}) {
    const SuiteRun run(AccessRows(), Fault(fault));
    EXPECT_EQ(run.done.exit.status, 0);
    EXPECT_EQ(run.Row("access/coalesced").outcome, Outcome::kSkipped);
    EXPECT_THAT(run.Row("access/coalesced").message, HasSubstr(reason));
    EXPECT_EQ(run.Row("access/tbb").outcome, Outcome::kTimed);
  }
}

TEST(Driver, OfASlowGpuNeverGetsALaunchThatResetsIt) {
  const SuiteRun run(ShortRun("^access/coalesced", {"--set", "n=10000,3000000"}),
                     Fault("slow_gpu", "coalesced"));
  EXPECT_EQ(run.Row("access/coalesced/n:10000/").outcome, Outcome::kTimed);
  EXPECT_EQ(run.Row("access/coalesced/n:3000000/").outcome, Outcome::kSkipped);
}

TEST(Driver, OfAGpuThatWakesSlowlyStillRunsAShortRow) {
  const SuiteRun run(ShortRun("^access/coalesced", {"--set", "n=1000000"}),
                     Fault("gpu_wakes_slowly", "coalesced"));
  EXPECT_EQ(run.Row("access/coalesced").outcome, Outcome::kTimed);
}

TEST(Driver, WithTwoGigabytesGivesReadAndWriteCeilings) {
  const SuiteRun run(ShortRun("^stream/tuned/op:(read|write)", {"--quick"}), Fault("small_gpu"));
  EXPECT_GT(run.result.context.Number("ceiling_device_read"), 0);
  EXPECT_GT(run.result.context.Number("ceiling_device_write"), 0);
}

TEST(Driver, WithoutACacheSkipsThatRow) {
  const std::vector<std::string> flags =
      ShortRun("^compile/driver_cache/program:small", {"--benchmark_min_time=1x"});
  EXPECT_EQ(SuiteRun(flags, {{"POCL_KERNEL_CACHE", "0"}}).Row("compile").outcome, Outcome::kSkipped);
  EXPECT_EQ(SuiteRun(flags).Row("compile").outcome, Outcome::kTimed);
}

TEST(Driver, WithoutFp64SkipsOnlyThoseKernels) {
  const SuiteRun run(ShortRun("^mandelbrot/(naive|tbb)", {"--set", "n=32"}), Fault("no_fp64"));
  EXPECT_EQ(run.done.exit.status, 0);
  EXPECT_EQ(run.Row("mandelbrot/naive/n:32/type:f64").message, "the device has no fp64");
  EXPECT_EQ(run.Row("mandelbrot/naive/n:32/type:f32").outcome, Outcome::kTimed);
  EXPECT_EQ(run.Row("mandelbrot/tbb/n:32/type:f64").outcome, Outcome::kTimed);
}

TEST(Driver, WithLittleLocalMemorySkips) {
  const SuiteRun run(ShortRun("^spigot/local", {"--set", "items=1"}), Fault("little_local_memory"));
  EXPECT_EQ(run.done.exit.status, 0);
  EXPECT_EQ(run.Row("spigot/local").outcome, Outcome::kSkipped);
  EXPECT_THAT(run.Row("spigot/local").message, HasSubstr("local memory"));
}

TEST(Driver, WithoutDevicesDoesNotHideAGoodOne) {
  EXPECT_EQ(SuiteRun(AccessRows(), Fault("empty_platform")).done.exit.status, 0);
  const Completed listing = Clgauge({"devices"}, Fault("empty_platform"));
  EXPECT_THAT(listing.out, HasSubstr("(default)"));
  EXPECT_THAT(listing.err, HasSubstr("RUSTICL_ENABLE"));
}

TEST(Driver, ThatSlowsDownIsDoubted) {
  const SuiteRun run(AccessRows(), Fault("slows_down", "coalesced"));
  EXPECT_THAT(run.result.context.Text("doubts"), HasSubstr("drifted"));
}

// Starts a run that hangs in its second row, and signals it once the first is in the file.
class Signalled : public testing::TestWithParam<int> {};

TEST_P(Signalled, KeepsFinishedRowsAndLeavesNoChild) {
  const ScratchDirectory scratch;
  std::vector<std::string> words{"sh", "-c", R"(
      "$@" --benchmark_out=result.json >/dev/null &
      until [ -e result.json ]; do sleep 0.05; done
      worker=$(cat /proc/$!/task/$!/children)
      kill -$SIGNAL $!; wait $!; echo $?
      while grep -qs '^State:.[^Z]' /proc/${worker% }/status; do sleep 0.05; done)",
                                 "sh", ProgramPath()};
  std::ranges::copy(AccessRows(), std::back_inserter(words));
  Environment environment = Fault("hang");
  environment.insert({{"SIGNAL", std::to_string(GetParam())}, {"TMPDIR", scratch.path()}});
  const Completed done =
      RunCommand({.words = words, .directory = scratch.path(), .environment = environment}, 50);

  ASSERT_FALSE(done.exit.timed_out) << "the worker lives on";
  EXPECT_EQ(Trim(done.out), GetParam() == SIGKILL ? "137" : "130");
  const results::Document result = results::ReadDocument(scratch.path() / "result.json");
  EXPECT_TRUE(result.context.Has("incomplete"));
  ASSERT_EQ(result.rows.size(), 1);
  EXPECT_EQ(result.rows[0].fields.Number("verified"), 1);
}

INSTANTIATE_TEST_SUITE_P(Run, Signalled, testing::Values(SIGINT, SIGKILL));

}  // namespace
}  // namespace clgauge::test
