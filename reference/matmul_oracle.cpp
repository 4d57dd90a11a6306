#include "reference/matmul_oracle.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "reference/parallel.h"

namespace clgauge::reference::matmul {
namespace {

// Summed in order, an element's error has a standard deviation near 0.3 u |row| |column|, where u is the unit
// roundoff. That of the largest elements is four times as much. Factors rounded to half precision give
// 4600 / sqrt(n) times u |row| |column|, which stays far outside the tolerance at any n that fits in memory.
constexpr double kRoundoff = std::numeric_limits<float>::epsilon() / 2;
constexpr double kElementTolerance = 16 * kRoundoff;
constexpr double kChecksumTolerance = 2 * kRoundoff;  // can be tight: a false alarm only costs a comparison
constexpr std::size_t kSampledRows = 8;

std::span<const float> Row(std::span<const float> matrix, std::size_t n, std::size_t row) {
  return matrix.subspan(row * n, n);
}

template <typename T>
double Dot(std::span<const float> row, const T& other) {
  return std::transform_reduce(row.begin(), row.end(), other.begin(), 0.0, std::plus(),
                               std::multiplies<double>());
}

// None is near zero, so that every element counts.
std::vector<double> RandomWeights(std::size_t n) {
  std::mt19937_64 random(n);
  std::uniform_real_distribution<double> spread(-0.5, 0.5);
  std::vector<double> weights(n);
  for (double& weight : weights) {
    const double offset = spread(random);
    weight = std::copysign(1.0, offset) + offset;
  }
  return weights;
}

// For each column of B, the sum over k of term(k, element).
template <typename Term>
std::vector<double> SumDownColumns(const Factors& factors, const Term& term) {
  constexpr std::size_t kColumnsPerTask = 512;
  std::vector<double> sums(factors.n);
  ForRanges(factors.n, kColumnsPerTask, [&](std::size_t begin, std::size_t end) {
    for (std::size_t k = 0; k < factors.n; ++k) {
      const auto row = Row(factors.b, factors.n, k);
      for (std::size_t column = begin; column < end; ++column) sums[column] += term(k, row[column]);
    }
  });
  return sums;
}

}  // namespace

Oracle::Oracle(const Factors& factors)
    : factors_(factors),
      weights_(RandomWeights(factors.n)),
      column_lengths_(
          SumDownColumns(factors, [](std::size_t, double element) { return element * element; })) {
  const auto& [a, b, n] = factors;
  std::vector<double> b_checksums;
  for (std::size_t i = 0; i < n; ++i) {
    b_checksums.push_back(Dot(Row(b, n, i), weights_));
    row_lengths_.push_back(std::sqrt(Dot(Row(a, n, i), Row(a, n, i))));
    column_lengths_[i] = std::sqrt(column_lengths_[i]);
    weighted_length_ = std::hypot(weighted_length_, weights_[i] * column_lengths_[i]);
  }
  for (std::size_t i = 0; i < n; ++i) checksums_.push_back(Dot(Row(a, n, i), b_checksums));
}

std::optional<Mismatch> Oracle::FirstMismatch(std::span<const float> product) const {
  const std::size_t sample_step = (factors_.n / kSampledRows) | 1;  // odd, to fall on all rows of a tile
  for (std::size_t row = 0; row < factors_.n; ++row) {
    if (row % sample_step != 0 && ChecksumHolds(row, product)) continue;
    if (auto mismatch = CompareRow(row, product)) return mismatch;
  }
  return std::nullopt;
}

bool Oracle::ChecksumHolds(std::size_t row, std::span<const float> product) const {
  const double error = Dot(Row(product, factors_.n, row), weights_) - checksums_[row];
  return std::abs(error) <= kChecksumTolerance * row_lengths_[row] * weighted_length_;
}

std::optional<Mismatch> Oracle::CompareRow(std::size_t row, std::span<const float> product) const {
  const auto left = Row(factors_.a, factors_.n, row);
  const auto wanted =
      SumDownColumns(factors_, [&](std::size_t k, double element) { return left[k] * element; });
  for (std::size_t column = 0; column < factors_.n; ++column) {
    const std::size_t index = row * factors_.n + column;
    const double tolerance = kElementTolerance * row_lengths_[row] * column_lengths_[column];
    const bool close = std::abs(product[index] - wanted[column]) <= tolerance;  // false for a NaN
    if (!close) return Mismatch{.index = index, .wanted = wanted[column], .tolerance = tolerance};
  }
  return std::nullopt;
}

}  // namespace clgauge::reference::matmul
