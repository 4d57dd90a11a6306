#include "reference/aliasing.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "tests/reference/instruction_sets.h"

namespace clgauge::reference::aliasing {
namespace {

TEST(Aliasing, EachOutputWeighsTheInputsThatFollowIt) {
  EXPECT_THAT(Oracle(std::vector<float>{1, 2, 3, 4}, std::vector<float>{10, 1}),
              testing::ElementsAre(12, 23));
}

// Small whole numbers, whose sums are exact in any order.
std::vector<float> WholeNumbers(std::size_t count) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<float>(1 + i * i % 23);
  return values;
}

RC_GTEST_PROP(Aliasing, TbbMatchesTheOracleInEachInstructionSet, ()) {
  const std::vector<float> weights = WholeNumbers(*rc::gen::inRange<std::size_t>(1, 70));
  const std::vector<float> in = WholeNumbers(weights.size() + *rc::gen::inRange<std::size_t>(1, 3000));
  const std::vector<double> expected = Oracle(in, weights);
  ForEachInstructionSet([&] {
    std::vector<float> out(expected.size());
    Tbb(in, weights, out);
    RC_ASSERT(std::vector<double>(out.begin(), out.end()) == expected);
  });
}

}  // namespace
}  // namespace clgauge::reference::aliasing
