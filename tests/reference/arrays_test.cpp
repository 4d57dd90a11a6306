#include "reference/arrays.h"

#include <vector>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "reference/congruence.h"
#include "tests/reference/instruction_sets.h"

namespace clgauge::reference::arrays {
namespace {

RC_GTEST_PROP(Arrays, TbbMatchesTheOracleInEachInstructionSet,
              (std::vector<std::uint32_t> keys, bool uniform)) {
  const Shape shape{.length = *rc::gen::inRange(1U, 300U), .updates = *rc::gen::inRange(0U, 50U)};
  std::vector<std::uint32_t> seeds;
  std::vector<std::uint32_t> expected;
  for (const std::uint32_t key : keys) {
    seeds.push_back(uniform ? 7 : kRandomStep(key));
    expected.push_back(Oracle(shape, seeds.back(), key));
  }
  ForEachInstructionSet([&] {
    std::vector<std::uint32_t> checksums(keys.size());
    Tbb(shape, seeds, keys, checksums);
    RC_ASSERT(checksums == expected);
  });
}

TEST(Arrays, IndicesCoverTheArrayAndStayInside) {
  for (const std::uint32_t length : {1U, 3U, 256U, 65536U}) {
    EXPECT_EQ(IndexOf(0, length), 0);
    EXPECT_EQ(IndexOf(UINT32_MAX, length), length - 1);
  }
}

TEST(Arrays, OneMissingUpdateChangesTheChecksum) {
  EXPECT_NE(Oracle({.length = 256, .updates = 2048}, 1, 2), Oracle({.length = 256, .updates = 2047}, 1, 2));
}

RC_GTEST_PROP(Congruence, RepeatedDoesTheSameAsALoop, (std::uint32_t start, std::uint8_t times)) {
  std::uint32_t x = start;
  for (int i = 0; i < times; ++i) x = kRandomStep(x);
  RC_ASSERT(kRandomStep.Repeated(times)(start) == x);
}

}  // namespace
}  // namespace clgauge::reference::arrays
