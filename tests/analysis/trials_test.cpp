#include "analysis/experiments/trials.h"

#include <algorithm>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "analysis/causes/cause.h"

namespace clgauge::analysis {
namespace {

using testing::ElementsAre;

constexpr double kLaunchSeconds = 1e-5;

// Stands in for a device, with planted times and seeded noise. A workload's options name its time, and a
// negative one is a wrong result.
struct Simulation {
  double as_written = 1e-3;
  std::vector<std::pair<const Cause*, double>> experiments;
  double noise = 0.01;
  unsigned seed = 1;
  double budget_seconds = 1000;

  static Workload Taking(double seconds) {
    return {.procedure = {.program = {.options = fmt::format("{}", seconds)}}};
  }

  Measurement Measure(const Workload& workload, std::size_t count, std::mt19937& random) const {
    const double seconds = std::stod(workload.procedure.program.options);
    if (seconds < 0) return {.error = RowError{RowError::Kind::kWrongResult, "element 3"}};
    Measurement measurement;
    while (measurement.repetitions.size() < count) {
      const double noisy = seconds * std::lognormal_distribution<double>(0, noise)(random);
      measurement.repetitions.push_back({.seconds = noisy, .wall_seconds = noisy + kLaunchSeconds});
    }
    return measurement;
  }

  std::vector<Trial> Run() const {
    std::mt19937 random(seed);
    std::vector<Trial> trials;
    for (const auto& [cause, seconds] : experiments) {
      const auto apply = [taken = seconds](const Workload&) {
        if (taken == 0) throw Unsupported("it has no loop");
        return Changed{{}, Taking(taken)};
      };
      trials.push_back({.cause = cause, .experiment = {.apply = apply}});
    }
    const auto sample = [&](const std::vector<Workload>& workloads, const Rounds& rounds) {
      std::vector<Measurement> all;
      all.reserve(workloads.size());
      for (const Workload& workload : workloads) all.push_back(Measure(workload, rounds.count, random));
      return all;
    };
    const Workload original = Taking(as_written);
    RunTrials(original, Measure(original, 3, random),
              {.sample = sample,
               .apply = [&](const Experiment& one) { return one.apply(original); },
               .budget_seconds = budget_seconds},
              trials);
    return trials;
  }

  std::vector<Verdict> Verdicts() const {
    std::vector<Verdict> verdicts;
    for (const Trial& trial : Run()) verdicts.push_back(trial.verdict);
    return verdicts;
  }
};

const Cause kOne;
const Cause kOther;
const Cause kThird;

TEST(Trials, ConfirmTheBestOfEachCauseAndPassOverTheRest) {
  const Simulation simulation{
      12, {{&kOne, 6}, {&kOne, 4}, {&kOne, -1}, {&kOther, 0}, {&kOther, 2}, {&kThird, 11.9}}};
  EXPECT_THAT(simulation.Verdicts(),
              ElementsAre(Verdict::kTriedOnce, Verdict::kFaster, Verdict::kRejected, Verdict::kNotTried,
                          Verdict::kFaster, Verdict::kWithinNoise));
  EXPECT_NEAR(simulation.Run()[1].gain->Ratio(), 3, 0.1);
  EXPECT_NEAR(simulation.Run()[4].gain->Ratio(), 6, 0.2);
}

TEST(Trials, AGainThatTheLaunchDwarfsDoesNotCount) {
  EXPECT_THAT((Simulation{4e-7, {{&kOne, 2e-7}}}.Verdicts()), ElementsAre(Verdict::kWithinNoise));
}

TEST(Trials, NoiseSeldomBecomesAGain) {
  Simulation sound{
      .experiments = {{&kOne, 1e-3}, {&kOne, 1e-3}, {&kOne, 1e-3}, {&kOther, 1e-3}, {&kThird, 1e-3}},
      .noise = 0.2};
  int false_alarms = 0;
  for (sound.seed = 0; sound.seed < 100; ++sound.seed)
    false_alarms += std::ranges::count(sound.Verdicts(), Verdict::kFaster) > 0;
  EXPECT_LE(false_alarms, 3);
}

TEST(Trials, WithNoTimeLeftNothingIsTried) {
  const Simulation hurried{.as_written = 8, .experiments = {{&kOne, 4}, {&kOther, 2}}, .budget_seconds = -1};
  EXPECT_THAT(hurried.Verdicts(), ElementsAre(Verdict::kNoTime, Verdict::kNoTime));
}

TEST(Trials, WithLittleTimeOnlyTheBestIsConfirmed) {
  const Simulation hurried{.as_written = 8, .experiments = {{&kOne, 4}, {&kOther, 1}}, .budget_seconds = 20};
  EXPECT_THAT(hurried.Verdicts(), ElementsAre(Verdict::kTriedOnce, Verdict::kFaster));
}

}  // namespace
}  // namespace clgauge::analysis
