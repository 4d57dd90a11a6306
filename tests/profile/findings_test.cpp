#include "profile/findings.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace clgauge::profile {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr Nanoseconds kMillisecond = 1'000'000;
constexpr std::uint8_t kLarge = 24;

// A run of a second in which nothing dominates.
Profile Balanced() {
  Profile profile{
      .wall_seconds = 1,
      .split =
          {.start_up = 0.05, .builds = 0.1, .kernels = 0.48, .transfers = 0.2, .waiting = 0.1, .host = 0.07},
      .devices = {{.name = "card"}}};
  for (const char* name : {"a", "b", "c", "d"})
    profile.kernels.push_back({.name = name, .launches = 9, .seconds = 0.12});
  return profile;
}

std::vector<Bottleneck> FindingsOf(const Profile& profile, std::optional<PinnedRates> rates = std::nullopt) {
  return Find(profile, [&](const Device&) { return rates; });
}

MATCHER_P2(Costs, kind, seconds, "") { return arg.kind == kind && std::abs(arg.seconds - seconds) < 1e-3; }

TEST(Findings, BlameNoSoundProgram) { EXPECT_THAT(FindingsOf(Balanced()), IsEmpty()); }

TEST(Findings, IgnoreHabitsThatCostLittle) {
  Profile profile = Balanced();
  profile.calls = {{.operation = Operation::kRebuild, .count = 3, .seconds = 0.01},
                   {.operation = Operation::kStall, .count = 1000, .seconds = 0.01},
                   {.operation = Operation::kUpload, .count = 100, .seconds = 0.2, .unchanged = 5}};
  EXPECT_THAT(FindingsOf(profile), IsEmpty());
}

TEST(Findings, ComeCostliestFirst) {
  Profile profile = Balanced();
  profile.calls = {{.operation = Operation::kRebuild, .count = 3, .seconds = 0.06},
                   {.operation = Operation::kStall, .count = 1000, .seconds = 0.09},
                   {.operation = Operation::kReallocate, .count = 50, .seconds = 0.02},
                   {.operation = Operation::kReleaseReallocated, .count = 50, .seconds = 0.05}};
  profile.kernels = {{.name = "only", .launches = 1, .seconds = 0.48}};
  EXPECT_THAT(FindingsOf(profile),
              ElementsAre(Costs(BottleneckKind::kKernelBound, 0.48), Costs(BottleneckKind::kWaits, 0.09),
                          Costs(BottleneckKind::kAllocations, 0.07), Costs(BottleneckKind::kRebuilds, 0.06)));
}

TEST(Findings, ChargeARoundTripWithBothWaysAndOnlyOnce) {
  Profile profile = Balanced();
  profile.devices[0].shares_host_memory = true;
  profile.calls = {
      {.operation = Operation::kUpload, .magnitude = kLarge, .count = 10, .seconds = 0.1, .returned = 9},
      {.operation = Operation::kDownload, .magnitude = kLarge, .count = 10, .seconds = 0.1}};
  EXPECT_THAT(FindingsOf(profile), ElementsAre(Costs(BottleneckKind::kRoundTrips, 0.18)));
}

TEST(Findings, ChargeOnlyWhatKernelsDoNotHide) {
  Profile profile = Balanced();
  profile.calls = {{.operation = Operation::kUpload, .count = 10, .seconds = 0.6, .unchanged = 5}};
  EXPECT_THAT(FindingsOf(profile), ElementsAre(Costs(BottleneckKind::kRepeatedUploads, 0.1)));
}

TEST(Findings, HoldTransfersAgainstTheMeasuredPinnedRate) {
  Profile profile = Balanced();
  profile.calls = {
      {.operation = Operation::kUpload, .magnitude = kLarge, .count = 10, .bytes = 1e9, .seconds = 0.2}};
  EXPECT_THAT(FindingsOf(profile, {{20e9, 20e9}}),
              ElementsAre(Costs(BottleneckKind::kPageableTransfers, 0.15)));
  EXPECT_THAT(FindingsOf(profile, {{6e9, 6e9}}), IsEmpty());
  EXPECT_THAT(FindingsOf(profile), IsEmpty());
  profile.devices[0].shares_host_memory = true;
  EXPECT_THAT(FindingsOf(profile), ElementsAre(Costs(BottleneckKind::kPageableTransfers, 0.2)));
}

RC_GTEST_PROP(Findings, LeaveNoHalfOfARunUnnamed, ()) {
  Profile profile = Balanced();
  profile.split = {};
  const std::array parts{&TimeSplit::start_up,  &TimeSplit::builds,      &TimeSplit::kernels,
                         &TimeSplit::transfers, &TimeSplit::unexplained, &TimeSplit::waiting,
                         &TimeSplit::host};
  const double share = *rc::gen::inRange(50, 101) / 100.0;
  for (const auto part : parts) profile.split.*part = (1 - share) / (parts.size() - 1);
  const std::size_t largest = *rc::gen::inRange<std::size_t>(0, parts.size());
  profile.split.*parts[largest] = share;
  const std::array kinds{BottleneckKind::kStartUp,     BottleneckKind::kStartUp,
                         BottleneckKind::kKernelBound, BottleneckKind::kTransferBound,
                         BottleneckKind::kUnexplained, BottleneckKind::kCallBound,
                         BottleneckKind::kHostBound};
  const std::vector<Bottleneck> findings = FindingsOf(profile);
  RC_ASSERT(std::ranges::count(findings, kinds[largest], &Bottleneck::kind) > 0);
}

TEST(Findings, MeasureNothingOnASimulator) {
  Profile profile = Balanced();
  profile.devices[0].is_simulator = true;
  profile.calls = {
      {.operation = Operation::kUpload, .magnitude = kLarge, .count = 10, .bytes = 1e9, .seconds = 0.2}};
  EXPECT_THAT(FindingsOf(profile, {{20e9, 20e9}}), IsEmpty());
}

TEST(TimeSplit, GivesOverlapToTheDevice) {
  const auto timeline = std::make_unique<Timeline>();
  timeline->Add(Activity::kKernel, 0, 300 * kMillisecond);  // while the host works, and then waits
  timeline->Add(Activity::kOtherCall, 200 * kMillisecond, 500 * kMillisecond);
  timeline->Add(Activity::kFirstLaunch, 400 * kMillisecond, 600 * kMillisecond);
  const TimeSplit split = SplitTime(*timeline, 10'000 * kMillisecond);
  EXPECT_NEAR(split.kernels, 0.3, 1e-3);
  EXPECT_NEAR(split.waiting, 0.1, 1e-3);
  EXPECT_NEAR(split.builds, 0.1, 1e-3);
  EXPECT_NEAR(split.host, 9.5, 1e-3);
}

RC_GTEST_PROP(TimeSplit, KeepsEveryMomentHoweverLongTheRun, ()) {
  const auto timeline = std::make_unique<Timeline>();
  const Nanoseconds longest = Nanoseconds{1} << *rc::gen::inRange(4, 42);
  Nanoseconds now = 0;
  Nanoseconds building = 0;
  for (int i = 0; i < 5; ++i) {
    const Nanoseconds begin = now + *rc::gen::inRange<Nanoseconds>(0, longest);
    now = begin + *rc::gen::inRange<Nanoseconds>(0, longest);
    timeline->Add(Activity::kBuildCall, begin, now);
    building += now - begin;
  }
  const TimeSplit split = SplitTime(*timeline, now);
  RC_ASSERT(std::abs(split.builds - Seconds(building)) < 1e-6);
  RC_ASSERT(std::abs(split.host - Seconds(now - building)) < 1e-6);
}

}  // namespace
}  // namespace clgauge::profile
