#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "reference/matmul.h"

namespace clgauge::reference::matmul {

struct Mismatch {
  std::size_t index = 0;
  double wanted = 0;
  double tolerance = 0;
};

// Judges a matrix product in O(n^2) time, where computing it again would take longer than the benchmark.
//
// Every row is screened by a checksum with random weights w, since C w = A (B w). Rows that stand out, and a
// sample of the others, are computed in double precision and compared element by element. So one bad element
// is found once it is off by about 2 sqrt(n) u |row| |column|, which is 0.06% of a typical one at n = 4096.
//
// The factors must outlive the oracle, and have random signs, so that rounding errors add up like noise.
class Oracle {
 public:
  explicit Oracle(const Factors& factors);

  [[nodiscard]] std::optional<Mismatch> FirstMismatch(std::span<const float> product) const;

 private:
  [[nodiscard]] bool ChecksumHolds(std::size_t row, std::span<const float> product) const;
  [[nodiscard]] std::optional<Mismatch> CompareRow(std::size_t row, std::span<const float> product) const;

  Factors factors_;
  std::vector<double> weights_;
  std::vector<double> checksums_;
  std::vector<double> row_lengths_;     // of A
  std::vector<double> column_lengths_;  // of B
  double weighted_length_ = 0;          // of all columns of B, each times its weight
};

}  // namespace clgauge::reference::matmul
