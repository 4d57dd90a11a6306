#include "reference/black_scholes.h"

#include <gtest/gtest.h>

#include "tests/reference/aligned_values.h"
#include "tests/reference/instruction_sets.h"

namespace clgauge::reference::black_scholes {
namespace {

TEST(BlackScholes, OracleGivesTheKnownPriceAtTheMoney) {
  const auto [call, put] = Oracle(100, 100, 1);
  EXPECT_NEAR(call, 12.8216, 1e-4);
  EXPECT_NEAR(put, 10.8414, 1e-4);
}

TEST(BlackScholes, TbbHoldsFarInAndOutOfTheMoney) {
  constexpr std::size_t kCount = 20'011;
  const AlignedFloats spots(kCount, 0.01F, 1000);
  const AlignedFloats strikes(kCount, 0.01F, 900);
  const AlignedFloats years(kCount, 0.001F, 30);
  ForEachInstructionSet([&] {
    const AlignedFloats calls(kCount);
    const AlignedFloats puts(kCount);
    Tbb({spots.span(), strikes.span(), years.span(), calls.span(), puts.span()}, Stores::kStreaming);
    for (std::size_t i = 0; i < kCount; ++i) {
      const auto [call, put] = Oracle(spots[i], strikes[i], years[i]);
      ASSERT_NEAR(calls[i], call, Tolerance(spots[i], strikes[i])) << i;
      ASSERT_NEAR(puts[i], put, Tolerance(spots[i], strikes[i])) << i;
    }
  });
}

}  // namespace
}  // namespace clgauge::reference::black_scholes
