#include "reference/flops.h"

#include <cmath>
#include <vector>

#include <gtest/gtest.h>

#include "tests/reference/instruction_sets.h"

namespace clgauge::reference::flops {
namespace {

template <typename Real>
bool IsRight(Real seed, Real sum) {
  const double wanted = Chains<Real>::Oracle(seed);
  return std::abs(sum - wanted) <= Chains<Real>::kTolerance * wanted;
}

// The first chain is the smallest, so a step missing there is the hardest to see.
template <typename Real>
Real SumOfChains(Real seed, std::size_t missing_steps) {
  using Job = Chains<Real>;
  Real sum = 0;
  for (std::size_t chain = 0; chain < Job::kChains; ++chain) {
    Real x = seed + static_cast<Real>(chain);
    for (std::size_t step = chain == 0 ? missing_steps : 0; step < Job::kSteps; ++step)
      x = x * Job::kFactor + Job::kTerm;
    sum += x;
  }
  return sum;
}

template <typename Real>
class Flops : public testing::Test {};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Flops, Reals, );

TYPED_TEST(Flops, OneMissingMultiplyAddIsWrong) {
  for (const TypeParam seed : {1.0F, 1.37F, 2.0F}) {
    EXPECT_TRUE(IsRight(seed, SumOfChains(seed, 0)));
    EXPECT_FALSE(IsRight(seed, SumOfChains(seed, 1)));
  }
}

TYPED_TEST(Flops, TbbIsRightInEachInstructionSet) {
  std::vector<TypeParam> seeds(131);
  for (std::size_t i = 0; i < seeds.size(); ++i) seeds[i] = 1 + static_cast<TypeParam>(i) / 131;
  ForEachInstructionSet([&] {
    std::vector<TypeParam> sums(seeds.size());
    Chains<TypeParam>::Tbb(seeds, sums);
    for (std::size_t i = 0; i < seeds.size(); ++i) EXPECT_TRUE(IsRight(seeds[i], sums[i])) << i;
  });
}

}  // namespace
}  // namespace clgauge::reference::flops
