#include <csignal>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/profile/profiled.h"

namespace clgauge::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

TEST(Profile, LeavesWhatTheProgramSeesAsItIs) {
  const Completed alone = RunCommand({{kSubject, "observe"}});
  ASSERT_TRUE(alone.exit.ok()) << alone.err;
  const Profiled profiled({kSubject, "observe"});
  EXPECT_EQ(profiled.run.out, alone.out);
  EXPECT_EQ(profiled.Launches("increment"), 8);  // the failed ones do not count

  const ScratchDirectory scratch;
  EXPECT_EQ(Profiled({kSubject, "observe"}, {"--trace", scratch.path() / "trace.json"}).run.out, alone.out);
}

TEST(Profile, PassesArgumentsAndStandardInputOn) {
  const Completed run = RunCommand(
      {{"sh", "-c", R"(echo in | "$0" profile -- sh -c 'cat; echo "$@"' sh -o '' --help -- '[a,b]' --x=)",
        ProgramPath()}});
  EXPECT_EQ(run.out, "in\n-o  --help -- [a,b] --x=\n");
  EXPECT_TRUE(run.exit.ok());
  EXPECT_THAT(run.err, HasSubstr("no OpenCL call was seen"));
}

TEST(Profile, CountsEveryLaunchAndSplitsAllOfTheTime) {
  const Profiled profiled({kSubject, "launches", "20000"});
  EXPECT_EQ(profiled.Launches("increment"), 20000);
  EXPECT_GT(profiled.Row("kernel/increment").real_seconds, 0);
  EXPECT_NEAR(profiled.Row("kernel_total/increment").real_seconds,
              20000 * profiled.Row("kernel/increment").real_seconds, 1e-9);
  double sum = 0;
  for (const std::string part :
       {"start_up", "builds", "transfers", "kernels", "unexplained", "waiting", "host", "profiler"}) {
    sum += profiled.Counter("run/total", part + "_seconds");
  }
  EXPECT_NEAR(sum, profiled.Row("run/total").real_seconds, 1e-6);
  EXPECT_THAT(profiled.json, Not(HasSubstr(fs::path(kSubject).parent_path())));
  EXPECT_FALSE(profiled.result.context.Has("git_commit"));
}

TEST(Profile, FollowsThreadsAndQueues) {
  const Profiled profiled({kSubject, "threads", "200"});
  EXPECT_EQ(profiled.Launches("increment"), 800);
  EXPECT_EQ(profiled.Launches("negate"), 800);
}

TEST(Profile, KeepsDevicesApart) {
  const Profiled profiled({kSubject, "devices", "5"}, {}, {{"POCL_DEVICES", "pthread basic"}});
  std::vector<double> launches;
  for (const results::Row& row : profiled.result.rows) {
    if (row.name.starts_with("kernel/increment/device:"))
      launches.push_back(row.fields.Number("iterations").value());
  }
  EXPECT_THAT(launches, testing::ElementsAre(5, 5)) << profiled.run.err;
  EXPECT_EQ(profiled.Counter("builds/total", "rebuilds"), 1);  // the first device has two contexts
}

TEST(Profile, HasNoRaceUnderThreadSanitizer) {
  // clgauge takes the layer that lies beside it.
  const ScratchDirectory scratch;
  fs::copy(ProgramPath(), scratch.path() / "clgauge");
  fs::copy(CLGAUGE_SANITIZED_LAYER, scratch.path());
  const Profiled profiled({CLGAUGE_SANITIZED_SUBJECT, "threads", "100"},
                          {"--trace", scratch.path() / "trace.json"},
                          {{"TSAN_OPTIONS", "ignore_noninstrumented_modules=1:detect_deadlocks=0"}}, {},
                          scratch.path() / "clgauge");
  EXPECT_TRUE(profiled.run.exit.ok()) << profiled.run.err;
  EXPECT_EQ(profiled.Launches("increment"), 400);
}

TEST(Profile, FollowsChildProcesses) {
  EXPECT_EQ(
      Profiled({"sh", "-c", R"("$0" launches 5 & "$0" launches 7; wait)", kSubject}).Launches("increment"),
      12);
  const Profiled forked({kSubject, "fork", "5"});
  EXPECT_EQ(forked.Launches("increment"), 10);
  EXPECT_EQ(forked.Counter("transfers/total", "calls"), 2);
}

TEST(Profile, KeepsWhatWasMeasuredHoweverTheProgramEnds) {
  for (const auto& [scenario, status] : {std::pair{"fails", 7},
                                         {"aborts", 128 + SIGABRT},
                                         {"is_killed", 128 + SIGKILL},
                                         {"interrupts_parent", 128 + SIGINT}}) {
    const Profiled profiled({kSubject, scenario, "3"});
    EXPECT_EQ(profiled.run.exit.status, status) << scenario;
    EXPECT_EQ(profiled.Launches("increment"), 3) << scenario;
    EXPECT_EQ(profiled.Counter("kernel/increment", "timed_launches"), 3) << scenario;
    EXPECT_EQ(profiled.Row("run/total").outcome, results::Outcome::kFailed) << scenario;
  }
}

TEST(Profile, LetsTheProgramRunWithoutRoomForTheLog) {
  // In blocks of 512 bytes: enough for the driver's cache, and too little for the log.
  const Profiled profiled({"sh", "-c", R"(ulimit -f 3000; exec "$0" launches 5)", kSubject});
  EXPECT_TRUE(profiled.run.exit.ok()) << profiled.run.err;
  EXPECT_THAT(profiled.run.err, HasSubstr("left no log"));
}

// A copy of the system's loader, with each of these texts spoilt.
void CopyLoaderWithout(const std::vector<std::string>& texts, const fs::path& folder) {
  Dl_info loader{};
  ASSERT_NE(dladdr(dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), "clGetPlatformIDs"), &loader), 0);
  std::string bytes = ReadFile(loader.dli_fname);
  for (const std::string& text : texts) {
    for (std::size_t at = 0; (at = bytes.find(text, at)) != std::string::npos;) bytes[at] = 'X';
  }
  ReplaceFile(folder / "libOpenCL.so.1", bytes);
}

TEST(Profile, LeavesADriverInPlaceThatHasTheLoadersName) {
  const ScratchDirectory scratch;
  CopyLoaderWithout({"OPENCL_LAYERS", "OpenCL/vendors"}, scratch.path());
  const Profiled profiled({kSubject, "launches", "5"}, {},
                          {{"LD_LIBRARY_PATH", scratch.path()}, {"OCL_ICD_VENDORS", "/etc/OpenCL/vendors"}});
  EXPECT_TRUE(profiled.run.exit.ok());
  EXPECT_EQ(profiled.result.rows.size(), 1U);  // no other loader has shown it to the layer
  EXPECT_THAT(profiled.run.err, HasSubstr("is a driver"));
}

TEST(Profile, PutsALoaderWithLayersInFrontOfOneWithout) {
  const ScratchDirectory scratch;
  CopyLoaderWithout({"OPENCL_LAYERS"}, scratch.path());
  const Environment environment{{"LD_LIBRARY_PATH", scratch.path()}};
  EXPECT_EQ(Profiled({kSubject, "launches", "5"}, {}, environment).Launches("increment"), 5);
  EXPECT_EQ(Profiled({"env", kSubject, "launches", "5"}, {}, environment).Launches("increment"), 5);
}

// The first match of large data is not counted, since only its sample can be compared.
TEST(Profile, RecognisesDataThatWasSentBefore) {
  struct Case {
    const char* scenario;
    int repeated_uploads;
    int round_trips;
  };
  for (const Case& wanted : {Case{"same_uploads", 19, 0},
                             {"new_buffers", 19, 0},
                             {"sparse_changes", 0, 0},
                             {"one_repeat", 1, 0},
                             {"round_trips", 0, 19},
                             {"later_round_trips", 0, 19},
                             {"changed_on_host", 0, 0}}) {
    const Profiled profiled({kSubject, wanted.scenario, "20"});
    EXPECT_EQ(profiled.Counter("transfers/total", "repeated_uploads"), wanted.repeated_uploads)
        << wanted.scenario;
    EXPECT_EQ(profiled.Counter("transfers/total", "round_trips"), wanted.round_trips) << wanted.scenario;
  }
}

TEST(Profile, TellsRebuildsFromOtherBuilds) {
  EXPECT_EQ(Profiled({kSubject, "rebuilds", "2"}).Counter("builds/total", "rebuilds"), 2);
  const Profiled other({kSubject, "other_options"});
  EXPECT_EQ(other.Counter("builds/total", "calls"), 2);
  EXPECT_EQ(other.Counter("builds/total", "rebuilds"), 0);
}

TEST(Profile, TracesEveryLaunchOnTheHostAndOnTheDevice) {
  const ScratchDirectory scratch;
  const Profiled profiled({kSubject, "launches", "300"}, {"--trace", scratch.path() / "trace.json"});
  const std::string trace = ReadFile(scratch.path() / "trace.json");
  for (const auto& [event, wanted] : {std::pair<std::string, int>{R"("name":"increment","ph":"X")", 300},
                                      {R"("name":"launch increment","ph":"X")", 300},
                                      {R"("global":"64")", 600},
                                      {R"("ph":"s")", 300},
                                      {R"("ph":"f")", 300}}) {
    int count = 0;
    for (std::size_t at = 0; (at = trace.find(event, at)) != std::string::npos; ++at) ++count;
    EXPECT_EQ(count, wanted) << event;
  }
}

TEST(Profile, GivesAResultThatCompareAndReportRead) {
  const ScratchDirectory scratch;
  const fs::path file = scratch.path() / "profile.json";
  ReplaceFile(file, Profiled({kSubject, "launches", "5"}).json);
  EXPECT_TRUE(Clgauge({"compare", file, file}).exit.ok());
  EXPECT_TRUE(Clgauge({"report", file, "-o", scratch.path() / "page.html"}).exit.ok());
}

TEST(Profile, ReplacesNothingThatTheProgramReads) {
  const ScratchDirectory scratch;
  const fs::path input = scratch.path() / "input";
  ReplaceFile(input, "kept");
  for (const std::vector<std::string>& words : std::vector<std::vector<std::string>>{
           {"profile", "-o", input, "--", input},
           {"profile", "--trace", input, "--", "cat", input},
           {"profile", "-o", input, "--", "true", "--data=" + input.string()},
           {"profile", "-o", input, "--trace", input, "--", "true"},
           {"profile", "true", "-o", input},
           {"profile", "-o", input, "--", "no-such-program"}}) {
    EXPECT_EQ(Clgauge(words).exit.status, 2) << words.back();
    EXPECT_EQ(ReadFile(input), "kept");
  }
}

}  // namespace
}  // namespace clgauge::test
