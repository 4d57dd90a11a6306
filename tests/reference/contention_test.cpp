#include "reference/contention.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "tests/reference/instruction_sets.h"

namespace clgauge::reference::contention {
namespace {

TEST(Contention, ValuesGoToTheSlotsInTurn) {
  EXPECT_THAT(Oracle(std::vector<float>{1, 2, 3, 4, 5}, 3), testing::ElementsAre(5, 7, 3));
}

RC_GTEST_PROP(Contention, TbbMatchesTheOracleInEachInstructionSet, ()) {
  const auto slots = *rc::gen::inRange<std::size_t>(1, 1500);
  std::vector<float> values(*rc::gen::inRange<std::size_t>(1, 50000));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i * i % 7);
  const std::vector<double> expected = Oracle(values, slots);
  ForEachInstructionSet([&] {
    std::vector<float> totals(slots);
    Tbb(values, totals);
    RC_ASSERT(std::vector<double>(totals.begin(), totals.end()) == expected);
  });
}

}  // namespace
}  // namespace clgauge::reference::contention
