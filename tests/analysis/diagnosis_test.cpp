#include <cmath>
#include <map>
#include <random>
#include <regex>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "analysis/causes.h"
#include "description/experiment_names.h"
#include "results/keys.h"

namespace clgauge {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Stands in for a device, with planted times and seeded noise. A negative time is a wrong result.
struct Simulation {
  std::map<std::string, double> seconds;
  results::Fields fields{{{"work_items", 1e6}}};
  double noise = 0.01;
  unsigned seed = 1;
  double first_round_stall = 0;  // added to its wall times

  std::vector<Cause> Causes() const {
    std::mt19937 random(seed);
    return FindCauses(GatherEvidence([&](const Round& round) { return Run(round, random); }));
  }

  std::vector<std::string> Ids() const {
    std::vector<std::string> ids;
    for (const Cause& cause : Causes()) ids.push_back(cause.id);
    return ids;
  }

  results::Document Run(const Round& round, std::mt19937& random) const {
    constexpr double kLaunchSeconds = 1e-5;
    results::Document document;
    document.context.Set(results::context_key::kComputeUnits, 8.0);
    const std::regex chosen(round.variants);
    for (const auto& [variant, time] : seconds) {
      for (int i = 0; i < round.repetitions && std::regex_match(variant, chosen); ++i) {
        results::Row row{.name = fmt::format("k/{}/manual_time", variant), .fields = fields};
        row.outcome = time < 0 ? results::Outcome::kFailed : results::Outcome::kTimed;
        row.real_seconds = time * std::lognormal_distribution<double>(0, noise)(random);
        row.fields.Set(results::row_key::kWallSeconds,
                       row.real_seconds + kLaunchSeconds + (round.with_ceilings ? first_round_stall : 0));
        row.fields.Set("build_seconds", row.real_seconds / 2);
        document.rows.push_back(row);
      }
    }
    return document;
  }
};

TEST(Diagnosis, RanksConfirmedGainsAndDropsWrongOrSmallOnes) {
  const std::vector<Cause> causes = Simulation{
      {{"as_written", 12},
       {"groups_small", 6},
       {"groups_large", 4},
       {"groups_row", -1},
       {"single_constants", 2},
       {"relaxed_math", 11.7}}}.Causes();
  ASSERT_EQ(causes.size(), 2);
  EXPECT_EQ(causes[0].id, "double_literals");
  EXPECT_NEAR(causes[0].speedup.value(), 6, 0.2);
  EXPECT_EQ(causes[1].id, "work_group_size");
  EXPECT_NEAR(causes[1].speedup.value(), 3, 0.1);
}

TEST(Diagnosis, AStalledHostDoesNotHideAGain) {
  const Simulation stalled{.seconds = {{"as_written", 5e-3}, {"groups_large", 1e-4}},
                           .first_round_stall = 0.1};
  EXPECT_THAT(stalled.Ids(), ElementsAre("work_group_size"));
}

TEST(Diagnosis, AGainThatTheLaunchDwarfsIsNoAdvice) {
  const Simulation tiny{{{"as_written", 4e-7}, {"relaxed_math", 2e-7}}};
  EXPECT_THAT(tiny.Ids(), ElementsAre("launch_overhead"));
}

TEST(Diagnosis, NoiseSeldomBecomesAdvice) {
  Simulation sound{.noise = 0.2};
  for (const char* variant : {"as_written", "groups_a", "groups_b", "groups_c", "groups_d", "relaxed_math"}) {
    sound.seconds[variant] = 1e-3;
  }
  int false_alarms = 0;
  for (sound.seed = 0; sound.seed < 100; ++sound.seed) false_alarms += sound.Ids().empty() ? 0 : 1;
  EXPECT_LE(false_alarms, 3);
}

TEST(Diagnosis, ABuildIsRankedByItsGainOnlyWhereTheKernelIsNegligible) {
  Simulation simulation{{{"as_written", 1e-6}, {"batched", 1e-6}, {"cold_use", 0.2}, {"cached_use", 0.02}}};

  EXPECT_THAT(simulation.Ids(), ElementsAre("compile_time", "launch_overhead"));
  EXPECT_NEAR(simulation.Causes().front().speedup.value(), 10, 0.5);
  simulation.seconds["as_written"] = 1e-3;
  EXPECT_EQ(simulation.Causes().at(0).speedup, std::nullopt);
  simulation.seconds["as_written"] = 1;
  EXPECT_THAT(simulation.Ids(), IsEmpty());
}

TEST(Diagnosis, ASmallLaunchIsNoFaultAtTheCeiling) {
  Simulation simulation{{{"as_written", 1}}};
  simulation.fields.Set(fact::kWorkGroups, 7.0);
  EXPECT_THAT(simulation.Ids(), ElementsAre("too_few_work_items"));
  simulation.fields.Set(results::row_key::kCeilingFraction, 0.9);
  EXPECT_THAT(simulation.Ids(), ElementsAre("at_ceiling"));
}

}  // namespace
}  // namespace clgauge
