#include "reference/spigot.h"

#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "tests/reference/instruction_sets.h"

namespace clgauge::reference::spigot {
namespace {

TEST(Spigot, TheOracleGivesThe800DigitsOfPi) {
  const std::string digits = fmt::format("{:04}", fmt::join(Oracle(200), ""));
  EXPECT_EQ(digits.size(), 800);
  EXPECT_THAT(digits, testing::StartsWith("314159265358979323846264338327950288419716939937510"));
  EXPECT_EQ(digits.substr(762), "99999983729780499510597317328160963185");  // from the Feynman point
}

TEST(Spigot, EachRunOfTbbGivesThemInEachInstructionSet) {
  const std::vector<std::int32_t> first(35, kFirstTerm);
  for (const std::size_t groups : {1, 3, 200}) {
    const std::vector<std::int32_t> pi = Oracle(groups);
    ForEachInstructionSet([&] {
      std::vector<std::int32_t> digits(first.size() * groups);
      Tbb(first, digits);
      for (std::size_t run = 0; run < first.size(); ++run) {
        ASSERT_THAT(std::span(digits).subspan(run * groups, groups), testing::ElementsAreArray(pi)) << run;
      }
    });
  }
}

TEST(Spigot, TbbComputesEachRunFromItsOwnFirstTerm) {
  const std::vector<std::int32_t> first{kFirstTerm, kFirstTerm / 2};
  std::vector<std::int32_t> digits(4);
  Tbb(first, digits);
  EXPECT_THAT(digits, testing::ElementsAre(3141, 5926, 1570, 7963));
}

}  // namespace
}  // namespace clgauge::reference::spigot
