#include "measure/ceilings.h"

#include <gtest/gtest.h>

#include "runner/ceiling_log.h"

namespace clgauge {
namespace {

constexpr Ceiling kRead{Side::kDevice, Resource::kRead};

struct Rates {
  double row = 0;
  std::vector<double> ceiling;  // in its turns
  std::size_t problem = 0;
};

using Shares = std::vector<std::optional<double>>;

Shares SharesOf(const std::vector<Rates>& rows) {
  clgauge::Run run;
  for (const Rates& rates : rows) {
    Demand demand{kRead, rates.row};
    SetRate(demand, rates.ceiling);
    run.rows.push_back(
        {.problem = rates.problem, .measurements = {{.repetitions = {{.seconds = 1}}, .demands = {demand}}}});
    NoteCeilings(run, run.rows.size() - 1);
  }
  Shares shares;
  for (const Reading& reading : run.Readings()) shares.push_back(reading.ceiling_fraction);
  return shares;
}

TEST(Share, IsOfTheCeilingInTheSameTurnsWhateverInterruptsOne) {
  EXPECT_EQ(SharesOf({{20, {40, 3, 40, 41}}, {20, {80, 80, 80, 80}, 1}}), (Shares{0.5, 0.25}));
}

TEST(Share, IsLeftOutWhereTheCeilingMovedDuringTheRow) {
  EXPECT_EQ(SharesOf({{40, {42, 74, 42, 74}}}), Shares{std::nullopt});
}

TEST(Share, IsNeverWholeForTwoUnequalRowsOfOneProblem) {
  const Rates slow{42, {42, 42, 42, 42}};
  const Rates fast{74, {74, 74, 74, 74}};
  EXPECT_EQ(SharesOf({slow, fast}), (Shares{std::nullopt, 1}));
  EXPECT_EQ(SharesOf({fast, slow}), (Shares{1, std::nullopt}));
}

TEST(Share, StaysAboveTheCeilingOnlyIfNoBetterMomentExplainsIt) {
  const Rates earlier{40, {80, 80, 80, 80}};
  EXPECT_EQ(SharesOf({earlier, {80, {40, 40, 40, 40}, 1}}), (Shares{0.5, std::nullopt}));
  EXPECT_EQ(SharesOf({earlier, {160, {40, 40, 40, 40}, 1}}), (Shares{0.5, 4}));
}

}  // namespace
}  // namespace clgauge
