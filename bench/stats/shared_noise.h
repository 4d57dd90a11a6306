#pragma once

#include <cstddef>
#include <vector>

#include "stats/curve.h"

// A machine moves many rows at once, so much of a row's noise can be told from the other rows.
namespace clgauge::stats {

// Curves about zero, with their median in each run.
class Residuals {
 public:
  Residuals(std::vector<Curve> rows, std::size_t run_count);

  const std::vector<Curve>& rows() const { return rows_; }
  std::size_t run_count() const { return sorted_.size(); }

  // In the runs that have enough rows to say something about the machine.
  Curve Median() const;

  // In each run of this row. Zero where there are too few rows.
  std::vector<double> MedianWithout(std::size_t row) const;

 private:
  std::vector<Curve> rows_;
  std::vector<std::vector<double>> sorted_;  // each run's values
};

// Predicts each row from the median of the others, and from the few rows that move most like it. It learns
// from clipped differences between one run and the next, on which changes and spikes have little hold.
class SharedNoise {
 public:
  SharedNoise(const Residuals& residuals, std::size_t most_peers);

  // Takes from `curve`, which has the runs of `row`, what the other rows predict for it.
  Curve Subtract(Curve curve, std::size_t row, const Residuals& residuals) const;

 private:
  struct Model {
    std::vector<std::size_t> peers;
    std::vector<double> weights;  // the median's, then each peer's
  };
  std::vector<Model> models_;
  std::vector<double> spike_sizes_;  // what a row does beyond this is its own, and is not passed on
};

}  // namespace clgauge::stats
