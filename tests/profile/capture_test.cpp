#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/text.h"
#include "tests/profile/profiled.h"

namespace clgauge::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Capture : public testing::Test {
 protected:
  Capture() {
    fs::create_directories(home_ / "headers");
    ReplaceFile(home_ / "headers/weights.h", "#define WEIGHT 0.25f\n");
  }

  Profiled Run(const std::string& scenario, std::vector<std::string> options = {},
               const Environment& environment = {}) const {
    options.insert(options.end(), {"--capture", folder_});
    return Profiled({kSubject, scenario, "3000000"}, options, environment, home_);
  }

  std::set<std::string> Descriptions() const {
    std::set<std::string> names;
    for (const fs::path& file : fs::directory_iterator(folder_)) {
      // On a busy machine like launches may differ in time, and then there is a NAME-2.toml too.
      if (!fs::is_directory(file) && file.stem().string().find('-') == std::string::npos)
        names.insert(file.filename());
    }
    return names;
  }

  Completed Replay(const std::string& kernel) const {
    return Clgauge({"--kernel", folder_ / (kernel + ".toml"), "--no-ceilings", "--benchmark_min_time=0.001"});
  }

  ScratchDirectory scratch_;
  fs::path home_ = scratch_.path() / "home";
  fs::path folder_ = scratch_.path() / "my kernels";
};

TEST_F(Capture, WritesDescriptionsThatStandAloneAndVerify) {
  const Profiled profiled = Run("captured");
  ASSERT_THAT(Descriptions(), ElementsAre("mirror.toml", "mixed.toml", "overlap.toml", "steps.toml"))
      << profiled.run.err;
  EXPECT_EQ(profiled.Launches("mixed"), 3);
  EXPECT_FALSE(fs::exists(folder_ / ".snapshots"));
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_)) {
    if (!entry.is_regular_file()) continue;
    EXPECT_EQ(entry.status().permissions(), fs::perms::owner_read | fs::perms::owner_write) << entry;
  }

  fs::remove_all(home_);
  EXPECT_THAT(Replay("mixed").out, HasSubstr("1 verified"));
  ReplaceFile(folder_ / "mixed/headers/weights.h", "#define WEIGHT 0.5f\n");
  EXPECT_EQ(Replay("mixed").exit.status, 1);
}

TEST_F(Capture, LeavesWhatTheProgramSeesAsItIs) {
  // An event's count of references includes the driver's own, which the copies change.
  const auto seen = [](const std::string& output) {
    std::vector<std::string> lines = Split(output, '\n');
    std::erase_if(lines, [](const std::string& line) { return line.starts_with("references"); });
    return lines;
  };
  EXPECT_EQ(seen(Run("observe").run.out), seen(RunCommand({{kSubject, "observe"}}).out));
  EXPECT_THAT(Descriptions(), ElementsAre("increment.toml"));
}

TEST_F(Capture, TakesOnlyTheKernelsThatAreAskedFor) {
  EXPECT_THAT(Run("captured", {"--only", "steps", "--only", "absent"}).run.err,
              HasSubstr("absent was not captured"));
  EXPECT_THAT(Descriptions(), ElementsAre("steps.toml"));
}

TEST_F(Capture, NamesTheKernelsThatItCannotTake) {
  ASSERT_TRUE(RunCommand({{kSubject, "uncapturable"}, home_}).exit.ok());
  const Profiled profiled = Run("uncapturable");
  EXPECT_TRUE(profiled.run.exit.ok());
  EXPECT_THAT(profiled.run.err, HasSubstr("increment was not captured: it has no source"));
  EXPECT_THAT(profiled.run.err, HasSubstr("negate was not captured: it reaches shared virtual memory"));
  EXPECT_THAT(Descriptions(), IsEmpty());
}

TEST_F(Capture, KeepsALaunchOfTheRealWork) {
  Run("warm_up");
  EXPECT_THAT(ReadFile(folder_ / "spin.toml"), HasSubstr("rounds = 3000000"));
  EXPECT_THAT(ReadFile(folder_ / "spin.toml"), HasSubstr("varied: rounds."));
}

TEST_F(Capture, FollowsBinariesBackToTheirSourcesAndLosesNoFile) {
  const Environment environment{{"HOME", home_}};
  ReplaceFile(home_ / "input", "kept");
  ASSERT_TRUE(RunCommand({{kSubject, "binaries"}, home_, environment}).exit.ok());
  fs::remove(home_ / "result");
  const Profiled profiled = Run("binaries", {}, environment);
  EXPECT_THAT(Descriptions(), ElementsAre("increment.toml", "negate.toml")) << profiled.run.err;
  EXPECT_EQ(ReadFile(home_ / "result"), "kept");
  EXPECT_TRUE(fs::exists(home_ / ".cache/subject/program.bin"));
}

TEST_F(Capture, TakesSharedVirtualMemory) {
  const Profiled profiled = Run("shared_memory");
  EXPECT_THAT(Descriptions(), ElementsAre("increment.toml")) << profiled.run.err;
}

TEST_F(Capture, TakesVolumesAndArraysOfImages) {
  const Profiled profiled = Run("volumes");
  EXPECT_THAT(Descriptions(), ElementsAre("slices.toml")) << profiled.run.err;
}

TEST_F(Capture, DeclinesAWritableVariableOfProgramScopeByName) {
  EXPECT_THAT(Run("global_variable").run.err, HasSubstr("'bias'"));
  EXPECT_THAT(Descriptions(), IsEmpty());
}

TEST_F(Capture, GivesEachLinkedPartItsOwnMacros) {
  const Profiled profiled = Run("linked");
  EXPECT_THAT(Descriptions(), ElementsAre("scale.toml")) << profiled.run.err;
}

TEST_F(Capture, WaitsNeitherInACallbackNorBehindAUserEvent) {
  const Profiled profiled = Run("in_callback", {}, FaultyDriver());
  EXPECT_EQ(profiled.run.out, "-2\n");
  EXPECT_THAT(Descriptions(), ElementsAre("increment.toml", "negate.toml")) << profiled.run.err;
}

TEST_F(Capture, RefusesAFolderThatHasFiles) {
  EXPECT_EQ(Clgauge({"profile", "--capture", home_, "--", kSubject, "launches", "1"}).exit.status, 2);
  EXPECT_FALSE(fs::exists(home_ / "increment.toml"));
}

}  // namespace
}  // namespace clgauge::test
