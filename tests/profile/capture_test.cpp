#include <filesystem>
#include <set>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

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

  Profiled Run(const std::string& scenario, std::vector<std::string> options = {}) const {
    options.insert(options.end(), {"--capture", folder_});
    return Profiled({kSubject, scenario}, options, {}, home_);
  }

  std::set<std::string> Descriptions() const {
    std::set<std::string> names;
    for (const fs::path& file : fs::directory_iterator(folder_)) {
      if (!fs::is_directory(file)) names.insert(file.filename());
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
  EXPECT_THAT(ReadFile(folder_ / "mixed.toml"), HasSubstr("global = 256"));  // the largest launch
  EXPECT_FALSE(fs::exists(folder_ / ".snapshots"));
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_)) {
    if (!entry.is_regular_file()) continue;
    EXPECT_EQ(entry.status().permissions(), fs::perms::owner_read | fs::perms::owner_write) << entry;
  }

  fs::remove_all(home_);
  for (const std::string kernel : {"mirror", "mixed", "overlap", "steps"}) {
    const Completed replay = Replay(kernel);
    EXPECT_THAT(replay.out, HasSubstr("1 verified")) << kernel << replay.err;
  }
  ReplaceFile(folder_ / "mixed/headers/weights.h", "#define WEIGHT 0.5f\n");
  EXPECT_EQ(Replay("mixed").exit.status, 1);
}

TEST_F(Capture, LeavesWhatTheProgramSeesAsItIs) {
  EXPECT_EQ(Run("observe").run.out, RunCommand({{kSubject, "observe"}}).out);
  EXPECT_THAT(Descriptions(), ElementsAre("increment.toml"));  // from the one launch behind no user event
}

TEST_F(Capture, TakesOnlyTheKernelsThatAreAskedFor) {
  EXPECT_THAT(Run("captured", {"--only", "steps", "--only", "absent"}).run.err,
              HasSubstr("absent was not captured"));
  EXPECT_THAT(Descriptions(), ElementsAre("steps.toml"));
}

TEST_F(Capture, NamesTheKernelsThatItCannotTake) {
  const Profiled profiled = Run("uncapturable");
  EXPECT_TRUE(profiled.run.exit.ok());
  EXPECT_THAT(profiled.run.err, HasSubstr("increment was not captured: it has no source"));
  EXPECT_THAT(profiled.run.err, HasSubstr("negate was not captured: it uses shared virtual memory"));
  EXPECT_THAT(Descriptions(), IsEmpty());
}

TEST_F(Capture, RefusesAFolderThatHasFiles) {
  EXPECT_EQ(Clgauge({"profile", "--capture", home_, "--", kSubject, "launches", "1"}).exit.status, 2);
  EXPECT_FALSE(fs::exists(home_ / "increment.toml"));
}

}  // namespace
}  // namespace clgauge::test
