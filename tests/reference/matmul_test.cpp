#include "reference/matmul.h"

#include <cmath>
#include <random>
#include <vector>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "reference/matmul_oracle.h"
#include "tests/reference/instruction_sets.h"

namespace clgauge::reference::matmul {
namespace {

using Matrix = std::vector<float>;

Matrix RandomMatrix(std::size_t n, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> uniform(-1, 1);
  Matrix matrix(n * n);
  for (float& element : matrix) element = uniform(random);
  return matrix;
}

Matrix WithBitsOfHalf(Matrix matrix) {
  for (float& element : matrix) {
    int exponent = 0;
    const float fraction = std::frexp(element, &exponent);
    element = std::ldexp(std::round(std::ldexp(fraction, 11)), exponent - 11);
  }
  return matrix;
}

Matrix Product(const Factors& factors, decltype(Tbb)* multiply = Tbb) {
  Matrix product(factors.n * factors.n, NAN);
  multiply(factors, product);
  return product;
}

struct Example {
  explicit Example(std::size_t n) : a(RandomMatrix(n, 1)), b(RandomMatrix(n, 2)), factors{a, b, n} {}

  Matrix a;
  Matrix b;
  Factors factors;
  Oracle oracle{factors};
};

TEST(Matmul, MultipliesAKnownPair) {
  const Matrix a = {1, 2, 3, 4};
  const Matrix b = {5, 6, 7, 8};
  const Matrix product = {19, 22, 43, 50};
  EXPECT_EQ(Product({a, b, 2}, Serial), product);
  EXPECT_EQ(Product({a, b, 2}, Tbb), product);
  EXPECT_FALSE(Oracle({a, b, 2}).FirstMismatch(product));
  EXPECT_TRUE(Oracle({b, a, 2}).FirstMismatch(product));
}

RC_GTEST_PROP(Matmul, BaselinesAreRightAtAnySize, ()) {
  const Example example(*rc::gen::inRange<std::size_t>(1, 140));
  RC_ASSERT(!example.oracle.FirstMismatch(Product(example.factors, Serial)).has_value());
  RC_ASSERT(!example.oracle.FirstMismatch(Product(example.factors, Tbb)).has_value());
}

TEST(Matmul, TbbIsRightPastOnePanelInEachInstructionSet) {
  const Example example(CpuBlocking::kPanelDepth + 7);
  ForEachInstructionSet([&] { EXPECT_FALSE(example.oracle.FirstMismatch(Product(example.factors))); });
}

RC_GTEST_PROP(MatmulOracle, NamesOneCorruptedElement, ()) {
  static const Example example(257);
  static const Matrix product = Product(example.factors);
  const auto index = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, product.size()));
  Matrix corrupted = product;
  corrupted[index] += *rc::gen::element(0.001F, -0.001F, 1e6F, INFINITY, NAN);  // a typical element is 5

  const auto mismatch = example.oracle.FirstMismatch(corrupted);
  RC_ASSERT(mismatch.has_value());
  RC_ASSERT(mismatch->index == index);
  RC_ASSERT(std::abs(mismatch->wanted - product[index]) <= mismatch->tolerance);
}

TEST(MatmulOracle, RejectsTwoNeighboursSwappedInAnyRow) {
  const Example example(67);
  for (std::size_t row = 0; row < 67; ++row) {
    Matrix product = Product(example.factors);
    std::swap(product[row * 67 + 5], product[row * 67 + 6]);  // which leaves the row's plain sum as it was
    EXPECT_TRUE(example.oracle.FirstMismatch(product)) << "row " << row;
  }
}

TEST(MatmulOracle, RejectsHalfPrecision) {
  for (const std::size_t n : {1, 3, 131, 1024}) {
    const Example example(n);
    const Matrix rounded = WithBitsOfHalf(example.a);
    EXPECT_TRUE(example.oracle.FirstMismatch(Product({rounded, example.b, n}))) << "in a factor, n = " << n;
    EXPECT_TRUE(example.oracle.FirstMismatch(WithBitsOfHalf(Product(example.factors)))) << "n = " << n;
  }
}

}  // namespace
}  // namespace clgauge::reference::matmul
