#include "profile/log_reader.h"

#include <limits>
#include <memory>
#include <string_view>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "profile/profile.h"
#include "profile/saved_launch.h"
#include "support/files.h"

namespace clgauge::profile {
namespace {

template <typename Record>
void Save(const std::filesystem::path& file, const Record& record) {
  ReplaceFile(file, std::string_view(reinterpret_cast<const char*>(&record), sizeof record));
}

TEST(LogReader, LeavesOutADamagedLogAndKeepsTheOthers) {
  const ScratchDirectory folder;
  const auto log = std::make_unique<Log>();
  log->tally_count = 1;
  log->tallies[0] = {.operation = Operation::kLaunch, .kernel = KernelName("blur"), .calls = 3};
  log->timeline.Add(Activity::kKernel, 0, 1'000'000);
  Save(folder.path() / "sound", *log);
  log->timeline.slices[0].fill(std::numeric_limits<Nanoseconds>::max());
  Save(folder.path() / "damaged", *log);
  ReplaceFile(folder.path() / "short", "");

  Recording recording{.wall = 4'000'000};
  ReadLogs(folder.path(), {}, recording);
  EXPECT_EQ(recording.lost_processes, 2U);
  const Profile profile = Summarise(recording);
  EXPECT_EQ(profile.kernels.at(0).launches, 3U);
  EXPECT_NEAR(profile.split.kernels, 1e-3, 1e-9);
  EXPECT_NEAR(profile.split.host, 3e-3, 1e-9);
}

TEST(LogReader, LeavesOutADamagedLaunch) {
  const ScratchDirectory folder;
  const auto add = [&](const char* name, const LaunchRecord& record) {
    std::filesystem::create_directory(folder.path() / name);
    Save(folder.path() / name / kLaunchFile, record);
  };
  add("sound", {.sizes = {.dimensions = 3}, .argument_count = 256, .memory_count = 256});
  add("dimensions", {.sizes = {.dimensions = 4}});
  add("arguments", {.argument_count = 257});
  add("memories", {.memory_count = 257});
  EXPECT_THAT(ReadSavedLaunches(folder.path()),
              testing::ElementsAre(testing::Field(&SavedLaunch::folder, folder.path() / "sound")));
}

TEST(LogReader, FindsNothingInAFolderThatTheProgramRemoved) {
  const ScratchDirectory folder;
  Recording recording;
  ReadLogs(folder.path() / "gone", {}, recording);
  EXPECT_TRUE(recording.processes.empty());
  EXPECT_TRUE(ReadSavedLaunches(folder.path() / "gone").empty());
}

}  // namespace
}  // namespace clgauge::profile
