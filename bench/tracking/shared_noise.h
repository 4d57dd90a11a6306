#pragma once

#include <cstddef>
#include <vector>

#include "tracking/shifts.h"

// A machine moves many rows at once, so much of a row's noise can be told from the other rows.
namespace clgauge::tracking {

// Fewer rows than this say nothing about the machine.
inline constexpr std::size_t kRowsForCommonMovement = 4;

// Curves about zero, with their median in each run.
class Residuals {
 public:
  explicit Residuals(std::vector<Curve> rows);

  const std::vector<Curve>& rows() const { return rows_; }

  // Both are NaN in a run with too few rows.
  Curve Median() const;
  Curve MedianWithout(std::size_t row) const;

 private:
  std::vector<Curve> rows_;
  std::vector<std::vector<double>> sorted_;  // each run's values
};

// Predicts each row from the median of the others, and from the few rows that move most like it. It learns
// from clipped differences between one run and the next, on which steps and spikes have little hold.
class SharedNoise {
 public:
  SharedNoise(const Residuals& residuals, std::size_t most_peers);

  // Takes from `curve` what the other rows predict for `row`.
  Curve Subtract(Curve curve, std::size_t row, const Residuals& residuals) const;

 private:
  struct Model {
    std::vector<std::size_t> peers;
    std::vector<double> weights;  // the median's, then each peer's
  };
  std::vector<Model> models_;
  std::vector<double> spike_sizes_;  // what a row does beyond this is its own, and is not passed on
};

}  // namespace clgauge::tracking
