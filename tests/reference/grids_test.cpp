// The baselines that walk an n x n grid: stencil, convolution and transpose.
#include <algorithm>
#include <cmath>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "reference/convolution.h"
#include "reference/stencil.h"
#include "reference/transpose.h"
#include "tests/reference/aligned_values.h"
#include "tests/reference/instruction_sets.h"

namespace clgauge::reference {
namespace {

using testing::ElementsAre;

bool AreClose(std::span<const float> got, std::span<const float> wanted, float tolerance) {
  return std::equal(got.begin(), got.end(), wanted.begin(), wanted.end(),
                    [=](float a, float b) { return std::abs(a - b) <= tolerance; });
}

std::size_t Pick(std::size_t least, std::size_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

template <typename Test>
void ForEachCodePath(const Test& test) {
  for (const Stores stores : {Stores::kCached, Stores::kStreaming})
    ForEachInstructionSet([&] { test(stores); });
}

std::vector<float> Swept(std::span<const float> in, std::size_t n, std::size_t steps) {
  std::vector<float> out(n * n);
  stencil::Oracle(in, n, steps, out);
  return out;
}

bool StencilAgrees(std::size_t n, std::size_t steps) {
  const AlignedFloats in(n * n, 0, 1);
  const std::vector<float> wanted = Swept(in.span(), n, steps);
  bool agrees = true;
  ForEachCodePath([&](Stores stores) {
    const AlignedFloats out(n * n);
    const AlignedFloats spare(n * n);
    stencil::Tbb({n, steps, in.span(), out.span(), spare.span()}, stores);
    agrees &= AreClose(out.span(), wanted, 2e-6F);
  });
  return agrees;
}

bool ConvolutionAgrees(std::size_t n, std::size_t mask) {
  const AlignedFloats image(n * n, 0, 1);
  const AlignedFloats weights(mask * mask, -1, 1);
  const convolution::Filter filter{static_cast<std::ptrdiff_t>(n), static_cast<std::ptrdiff_t>(mask),
                                   image.span(), weights.span()};
  std::vector<float> wanted(n * n);
  convolution::Oracle(filter, wanted);
  bool agrees = true;
  ForEachCodePath([&](Stores stores) {
    const AlignedFloats out(n * n);
    convolution::Tbb(filter, out.span(), stores);
    agrees &= AreClose(out.span(), wanted, 2e-5F);
  });
  return agrees;
}

bool TransposeAgrees(std::size_t n) {
  const AlignedFloats in(n * n, 0, 1);
  bool agrees = true;
  ForEachCodePath([&](Stores stores) {
    const AlignedFloats out(n * n);
    transpose::Tbb(in.span(), out.span(), n, stores);
    for (std::size_t i = 0; i < n * n; ++i) agrees &= out[i] == in[i % n * n + i / n];
  });
  return agrees;
}

TEST(Stencil, OracleSpreadsACellToItsNeighboursAndLosesWhatLeavesTheGrid) {
  const std::vector<float> corner{16, 0, 0, 0, 0, 0, 0, 0, 0};
  EXPECT_THAT(Swept(corner, 3, 1), ElementsAre(0, 4, 0, 4, 0, 0, 0, 0, 0));
  EXPECT_THAT(Swept(corner, 3, 2), ElementsAre(2, 0, 1, 0, 2, 0, 1, 0, 0));
}

RC_GTEST_PROP(Stencil, TbbAgreesWithTheOracle, ()) {
  RC_ASSERT(StencilAgrees(Pick(1, 100), Pick(0, 1) == 0 ? 1 : Pick(2, 26)));
}

TEST(Stencil, TbbJoinsStripsAndBands) { EXPECT_TRUE(StencilAgrees(531, 12)); }

TEST(Convolution, OracleDoesNotFlipTheMask) {
  const std::vector<float> image{1, 10, 100, 1000};
  const std::vector<float> weights{1, 2, 3, 4, 5, 6, 7, 8, 9};
  std::vector<float> out(4);
  convolution::Oracle({2, 3, image, weights}, out);
  EXPECT_THAT(out, ElementsAre(9865, 8754, 6532, 5421));
}

RC_GTEST_PROP(Convolution, TbbAgreesWithTheOracle, ()) {
  RC_ASSERT(ConvolutionAgrees(Pick(1, 70), Pick(1, convolution::kLargestMask)));
}

RC_GTEST_PROP(Transpose, TbbMovesEveryElement, ()) { RC_ASSERT(TransposeAgrees(Pick(1, 130))); }

TEST(Transpose, TbbJoinsStrips) {
  EXPECT_TRUE(TransposeAgrees(1040));
  EXPECT_TRUE(TransposeAgrees(2563));
}

}  // namespace
}  // namespace clgauge::reference
