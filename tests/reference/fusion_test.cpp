#include "reference/fusion.h"

#include <cmath>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/reference/aligned_values.h"
#include "tests/reference/instruction_sets.h"

namespace clgauge::reference::fusion {
namespace {

TEST(Fusion, ScalesShiftsRectifiesAndSquares) {
  EXPECT_EQ(Steps(1.5), 9);
  EXPECT_EQ(Steps(-1.0), 0);
}

RC_GTEST_PROP(Fusion, TbbTakesEveryStepInEachInstructionSet, (bool streaming)) {
  const auto n = *rc::gen::inRange<std::size_t>(1, 5000);
  const AlignedFloats in(n, -1, 1);
  ForEachInstructionSet([&] {
    const AlignedFloats out(n);
    Tbb(in.span(), out.span(), streaming ? Stores::kStreaming : Stores::kCached);
    for (std::size_t i = 0; i < n; ++i) RC_ASSERT(std::abs(out[i] - Steps<double>(in[i])) < 2e-6);
  });
}

}  // namespace
}  // namespace clgauge::reference::fusion
