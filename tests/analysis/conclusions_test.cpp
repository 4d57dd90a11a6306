#include "analysis/diagnose/conclusions.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>

#include "analysis/causes/cause.h"
#include "tests/source/front_end.h"

namespace clgauge::analysis {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Optional;

// A diagnosis of made-up measurements.
class Conclusions : public testing::Test {
 protected:
  void AddGain(std::string_view id, Effect effect, double ratio) {
    diagnosis.trials.push_back({.cause = &*std::ranges::find(Causes(), id, &Cause::id),
                                .experiment = {.kernel = "k", .effect = effect},
                                .verdict = Verdict::kFaster,
                                .change = Changed{{}, workload},
                                .gain = Gain{ratio, 1}});
  }

  std::vector<std::string_view> Ids() {
    diagnosis.findings.clear();
    Conclude(workload, {{workload, diagnosis.device, "k", front_end_}}, diagnosis);
    std::vector<std::string_view> ids;
    ids.reserve(diagnosis.findings.size());
    for (const Finding& finding : diagnosis.findings) ids.push_back(finding.cause->id);
    return ids;
  }

  void LaunchWith(std::size_t global, std::size_t local) {
    workload.procedure.steps = {Launch{"k", {global}, {local}}};
  }

  Workload workload{.procedure = {.program = test::ProgramOf("kernel void k() {}"),
                                  .steps = {Launch{"k", {1 << 20}, {64}}}}};
  Diagnosis diagnosis{.device = {.type = DeviceType::kGpu, .compute_units = 96},
                      .seconds = 1e-3,
                      .kernels = {{{"k", 1, 1e-3}}}};

 private:
  source::FrontEnd front_end_ = test::FrontEndFor();
};

TEST_F(Conclusions, AnAccessOutOfBoundsComesFirstAndThenTheLargestFigure) {
  AddGain("work_group_size", Effect::kKeepsResult, 1.1);
  AddGain("global_accumulator", Effect::kKeepsResult, 1.1);  // too little for this cause
  AddGain("bank_conflicts", Effect::kGivesBound, 9);
  AddGain("uncoalesced", Effect::kKeepsResult, 3);
  diagnosis.counts.out_of_bounds = {{.kernel = "k"}};
  EXPECT_THAT(Ids(), ElementsAre("out_of_bounds", "bank_conflicts", "uncoalesced", "work_group_size"));
}

TEST_F(Conclusions, ACureIsTheFigureOnlyIfItSavesNearlyAllThatTheBoundDoes) {
  AddGain("atomic_contention", Effect::kGivesBound, 20);
  AddGain("atomic_contention", Effect::kKeepsResult, 1.5);
  ASSERT_THAT(Ids(), ElementsAre("atomic_contention"));
  EXPECT_EQ(diagnosis.findings[0].speedup, std::nullopt);
  EXPECT_EQ(diagnosis.findings[0].Figure(), 20);
  EXPECT_EQ(diagnosis.findings[0].cure.value().speedup, 1.5);

  AddGain("atomic_contention", Effect::kKeepsResult, 8);
  ASSERT_THAT(Ids(), ElementsAre("atomic_contention"));
  EXPECT_EQ(diagnosis.findings[0].speedup, 8);
  EXPECT_EQ(diagnosis.findings[0].bound, 20);
}

TEST_F(Conclusions, OnlyPairedRunsRuleACauseOut) {
  using Reason = Dismissal::Reason;
  AddGain("aliasing", Effect::kKeepsResult, 1);
  const auto reason = [&](Verdict verdict, const Gain& gain) {
    diagnosis.trials.front().verdict = verdict;
    diagnosis.trials.front().gain = gain;
    diagnosis.dismissals.clear();
    Ids();
    return std::ranges::find(diagnosis.dismissals, diagnosis.trials.front().cause, &Dismissal::cause)->reason;
  };
  EXPECT_EQ(reason(Verdict::kTriedOnce, {1, 1}), Reason::kNotSettled);
  EXPECT_EQ(reason(Verdict::kWithinNoise, {1.66, 1, 0.9, 3}), Reason::kNotSettled);
  EXPECT_EQ(reason(Verdict::kWithinNoise, {1, 1, 0.95, 1.05}), Reason::kNoGain);
  diagnosis.trials.push_back({.cause = diagnosis.trials.front().cause, .verdict = Verdict::kNoTime});
  EXPECT_EQ(reason(Verdict::kWithinNoise, {1, 1, 0.95, 1.05}), Reason::kNotSettled);
}

TEST_F(Conclusions, CopiesOfALaunchCannotBeatItsLimit) {
  LaunchWith(64, 64);
  AddGain("too_few_work_items", Effect::kGivesBound, 30);
  diagnosis.trials.front().change->work = 32;
  diagnosis.kernels.front().limit = Limit{Limit::Kind::kLaunch, 0.25};
  ASSERT_THAT(Ids(), ElementsAre("too_few_work_items"));
  EXPECT_EQ(diagnosis.findings[0].Figure(), 4);
}

TEST(Causes, EachHasAnIdOfItsOwn) {
  for (const Cause& cause : Causes())
    EXPECT_EQ(std::ranges::count(Causes(), cause.id, &Cause::id), 1) << cause.id;
}

TEST(Limits, TheHighestFloorLimitsAKernelThatIsNearIt) {
  const Floors floors{.memory = 1, .cache = 3, .arithmetic = 2};
  EXPECT_EQ(NearestOf(floors, 4).nearest, Limit::Kind::kCache);
  EXPECT_TRUE(NearestOf(floors, 4).binds());
  EXPECT_FALSE(NearestOf(floors, 30).binds());
  EXPECT_DOUBLE_EQ(NearestOf(floors, 30).MostGain(), 10);
  EXPECT_DOUBLE_EQ(NearestOf(floors, 2).MostGain(), 1);
}

TEST_F(Conclusions, ASmallLaunchIsNoFaultAtTheCeiling) {
  LaunchWith(64 * 95, 64);
  diagnosis.load = Load{.f32_flops = 9e8};
  diagnosis.roofs.f32 = 1e13;
  EXPECT_THAT(Ids(), ElementsAre("too_few_work_items"));
  diagnosis.roofs.f32 = 1e12;
  EXPECT_THAT(Ids(), ElementsAre("at_ceiling"));
}

TEST_F(Conclusions, DataInACacheIsNotAtTheCeilingOfTheMemory) {
  diagnosis.load = Load{.read_bytes = 1e8};
  diagnosis.roofs.memory = 1e11;
  EXPECT_THAT(Ids(), ElementsAre("at_ceiling"));
  diagnosis.fits_in_cache = true;
  EXPECT_THAT(Ids(), IsEmpty());
}

TEST_F(Conclusions, OneGroupSpansManyOfIntelsComputeUnits) {
  LaunchWith(256 * 24, 256);
  EXPECT_THAT(Ids(), ElementsAre("too_few_work_items"));
  diagnosis.device.extensions = "cl_intel_subgroups";
  EXPECT_THAT(Ids(), IsEmpty());
  LaunchWith(256, 256);
  EXPECT_THAT(Ids(), ElementsAre("too_few_work_items"));
}

TEST_F(Conclusions, ACachedBinaryMustBeatTheDriversOwnCache) {
  diagnosis.overheads = {.is_negligible = true,
                         .first_use = WholeUse{.build_seconds = 0.2},
                         .second_use = WholeUse{.build_seconds = 0.004},
                         .cached_use = WholeUse{.build_seconds = 0.004}};
  EXPECT_THAT(Ids(), IsEmpty());
  diagnosis.overheads.second_use->build_seconds = 0.04;
  ASSERT_THAT(Ids(), ElementsAre("compile_time"));
  EXPECT_THAT(diagnosis.findings[0].speedup, Optional(DoubleEq(10)));
}

TEST(Resources, ComeFromTheKernelsOwnPartOfNvidiasLog) {
  constexpr std::string_view kLog =
      "ptxas info    : Compiling entry function 'deal_more' for 'sm_90'\n"
      "ptxas info    : Used 12 registers\n"
      "ptxas info    : Compiling entry function 'deal' for 'sm_90'\n"
      "ptxas info    : Function properties for deal\n"
      "ptxas         .     256 bytes stack frame, 8 bytes spill stores, 16 bytes spill loads\n"
      "ptxas info    : Used 32 registers, used 0 barriers\n";
  Resources resources;
  ReadNvidiaLog(kLog, "deal", resources);
  EXPECT_EQ(resources.registers, 32);
  EXPECT_EQ(resources.private_bytes, 256);
  EXPECT_EQ(resources.spilled_bytes, 8);
  ReadNvidiaLog(kLog, "deal_more", resources);
  EXPECT_EQ(resources.registers, 12);
  EXPECT_EQ(resources.spilled_bytes, std::nullopt);
}

}  // namespace
}  // namespace clgauge::analysis
