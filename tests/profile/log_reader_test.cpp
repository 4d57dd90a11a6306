#include "profile/log_reader.h"

#include <limits>
#include <memory>
#include <string_view>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "profile/profile.h"
#include "profile/saved_launch.h"
#include "support/channel.h"
#include "support/files.h"

namespace clgauge::profile {
namespace {

template <typename Record>
void Save(const std::filesystem::path& file, const Record& record) {
  ReplaceFile(file, std::string_view(reinterpret_cast<const char*>(&record), sizeof record));
}

TEST(LogReader, LeavesOutADamagedLogAndKeepsTheOthers) {
  const ScratchDirectory folder;
  const auto log = std::make_unique<layer::Log>();
  log->tally_count = 1;
  log->tallies[0] = {.operation = Operation::kLaunch, .kernel = layer::KernelName("blur"), .calls = 3};
  log->timeline.Add(Activity::kKernel, 0, 1'000'000);
  Save(folder.path() / "sound", *log);
  log->timeline.slices[0].fill(std::numeric_limits<Nanoseconds>::max());
  Save(folder.path() / "damaged", *log);
  ReplaceFile(folder.path() / "short", "");

  Recording recording;
  recording.wall = 4'000'000;
  ReadLogs(folder.path(), {}, recording);
  EXPECT_EQ(recording.lost_processes, 2U);
  const Profile profile = Summarise(recording);
  EXPECT_EQ(profile.kernels.at(0).launches, 3U);
  EXPECT_NEAR(profile.split.kernels, 1e-3, 1e-9);
  EXPECT_NEAR(profile.split.host, 3e-3, 1e-9);
}

TEST(LogReader, LeavesOutADamagedLaunch) {
  const ScratchDirectory folder;
  const std::filesystem::path kernel = folder.path() / "kernel";
  const std::string launch = Encode(layer::LaunchRecord{.global = {64}, .arguments = {{}}});
  for (const char* number : {"0", "1"}) std::filesystem::create_directories(kernel / number);
  ReplaceFile(kernel / layer::kKernelFile, Encode(layer::KernelRecord{"blur"}));
  Save(kernel / layer::kStatisticsFile, layer::LaunchStatistics());
  ReplaceFile(kernel / "0" / layer::kLaunchFile, launch.substr(0, launch.size() - 1));
  ReplaceFile(kernel / "1" / layer::kLaunchFile, launch);
  EXPECT_THAT(ReadSavedKernels(folder.path()).at(0).launches,
              testing::ElementsAre(testing::Field(&SavedLaunch::folder, kernel / "1")));
}

// A process on a CPU that ran one kernel in these tallies.
Profile ProfileOf(std::vector<Tally> tallies) {
  Recording recording;
  recording.wall = 1'000'000'000;
  recording.timeline->Add(Activity::kKernel, 0, recording.wall);
  for (Tally& tally : tallies) tally.operation = Operation::kLaunch;
  recording.processes.push_back({.devices = {{.is_cpu = true}}, .tallies = std::move(tallies)});
  return Summarise(recording);
}

TEST(Summary, KeepsTheFirstTouchOfBuffersOutOfAKernelsTime) {
  const Tally first{
      .is_first_touch = true, .calls = 1, .bytes = 100'000'000, .represented = 1, .on_device = 51'000'000};
  const Profile profile = ProfileOf({first, {.calls = 9, .represented = 9, .on_device = 9'000'000}});
  EXPECT_NEAR(profile.kernels.at(0).seconds, 0.010, 1e-9);
  EXPECT_NEAR(profile.split.waiting, 0.050, 1e-9);
  EXPECT_EQ(ProfileOf({first}).kernels.at(0).fresh_bytes, 1e8);
}

TEST(Summary, EstimatesLaunchesThatCouldNotBeTimedFromOthersOfTheirSize) {
  const Profile profile =
      ProfileOf({{.magnitude = 9, .program = 1, .calls = 3},
                 {.magnitude = 9, .program = 2, .calls = 1, .represented = 1, .on_device = 1000},
                 {.magnitude = 20, .calls = 1, .represented = 1, .on_device = 500'000}});
  EXPECT_NEAR(profile.kernels.at(0).seconds, 504e-6, 1e-12);
}

TEST(Summary, TellsDevicesOfOneNameApart) {
  const Profile profile{
      .devices = {{.platform = "one", .name = "card"}, {.platform = "other", .name = "card"}}};
  EXPECT_NE(profile.NameOfDevice(0), profile.NameOfDevice(1));
}

TEST(LogReader, FindsNothingInAFolderThatTheProgramRemoved) {
  const ScratchDirectory folder;
  Recording recording;
  ReadLogs(folder.path() / "gone", {}, recording);
  EXPECT_TRUE(recording.processes.empty());
  EXPECT_TRUE(ReadSavedKernels(folder.path() / "gone").empty());
}

}  // namespace
}  // namespace clgauge::profile
