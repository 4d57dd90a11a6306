#include "stats/shared_noise.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace clgauge::stats {
namespace {

using Moves = std::vector<double>;  // to each value from the one before

// Fewer rows than this say nothing about the machine.
constexpr std::size_t kFewestRows = 4;

double Dot(const Moves& one, const Moves& other) {
  return std::transform_reduce(one.begin(), one.end(), other.begin(), 0.0);
}

Moves ClippedMoves(const std::vector<double>& values) {
  const double limit = 4 * RunToRunNoise(values);
  Moves moves(values.size());
  for (std::size_t i = 1; i < values.size(); ++i)
    moves[i] = std::clamp(values[i] - values[i - 1], -limit, limit);
  return moves;
}

class PeerSearch {
 public:
  explicit PeerSearch(const Residuals& residuals) : by_run_(residuals.run_count()) {
    for (const Curve& row : residuals.rows()) {
      const Curve& moves = moves_.emplace_back(Curve{row.runs, ClippedMoves(row.values)});
      lengths_.push_back(std::sqrt(Dot(moves.values, moves.values)));
    }
  }

  const Moves& MovesOf(std::size_t row) const { return moves_[row].values; }

  // Only rows nearby in the list are tried, which keeps the cost linear in their number.
  std::vector<std::size_t> LikestRows(std::size_t row, std::size_t count) {
    constexpr std::size_t kReach = 128;
    if (count == 0) return {};
    const Curve& own = moves_[row];
    for (std::size_t i = 0; i < own.runs.size(); ++i) by_run_[own.runs[i]] = own.values[i];
    std::vector<std::pair<double, std::size_t>> ranking;
    const std::size_t end = std::min(moves_.size(), row + kReach);
    for (std::size_t other = row - std::min(row, kReach); other < end; ++other) {
      const Curve& moves = moves_[other];
      const double likeness =
          std::transform_reduce(moves.runs.begin(), moves.runs.end(), moves.values.begin(), 0.0, std::plus(),
                                [this](std::size_t run, double move) { return by_run_[run] * move; });
      if (other != row && likeness > 0) ranking.emplace_back(-likeness / lengths_[other], other);
    }
    for (const std::size_t run : own.runs) by_run_[run] = 0;
    std::ranges::sort(ranking);
    std::vector<std::size_t> rows(std::min(count, ranking.size()));
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = ranking[i].second;
    return rows;
  }

 private:
  std::vector<Curve> moves_;
  std::vector<double> lengths_;
  std::vector<double> by_run_;  // the moves of the row in question; zero between searches
};

// Least squares with no negative weight, by coordinate descent.
std::vector<double> FitWeights(Moves rest, const std::vector<Moves>& predictors) {
  constexpr int kSweeps = 10;
  std::vector<double> weights(predictors.size());
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const double squares = Dot(predictors[i], predictors[i]);
      const double change = squares == 0 ? 0 : std::max(-weights[i], Dot(rest, predictors[i]) / squares);
      for (std::size_t run = 0; run < rest.size(); ++run) rest[run] -= change * predictors[i][run];
      weights[i] += change;
    }
  }
  return weights;
}

}  // namespace

Residuals::Residuals(std::vector<Curve> rows, std::size_t run_count)
    : rows_(std::move(rows)), sorted_(run_count) {
  for (const Curve& row : rows_) {
    for (std::size_t i = 0; i < row.runs.size(); ++i) sorted_[row.runs[i]].push_back(row.values[i]);
  }
  for (std::vector<double>& values : sorted_) std::ranges::sort(values);
}

Curve Residuals::Median() const {
  Curve median;
  for (std::size_t run = 0; run < sorted_.size(); ++run) {
    const std::vector<double>& values = sorted_[run];
    const std::size_t count = values.size();
    if (count >= kFewestRows) median.Add(run, (values[(count - 1) / 2] + values[count / 2]) / 2);
  }
  return median;
}

std::vector<double> Residuals::MedianWithout(std::size_t row) const {
  const Curve& own = rows_[row];
  std::vector<double> median(own.runs.size());
  for (std::size_t i = 0; i < median.size(); ++i) {
    const std::vector<double>& values = sorted_[own.runs[i]];
    if (values.size() < kFewestRows) continue;
    const auto other = [&](std::size_t rank) {
      return values[values[rank] < own.values[i] ? rank : rank + 1];
    };
    median[i] = (other((values.size() - 2) / 2) + other((values.size() - 1) / 2)) / 2;
  }
  return median;
}

SharedNoise::SharedNoise(const Residuals& residuals, std::size_t most_peers) {
  constexpr std::size_t kRunsPerPeer = 10;  // with fewer, the weights would fit chance
  const std::vector<Curve>& rows = residuals.rows();
  if (rows.size() < kFewestRows) most_peers = 0;
  PeerSearch search(residuals);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::vector<std::size_t>& runs = rows[row].runs;
    spike_sizes_.push_back(8 * RunToRunNoise(rows[row].values));
    Model& model = models_.emplace_back();
    model.peers = search.LikestRows(row, std::min(most_peers, (runs.size() - 1) / kRunsPerPeer));
    std::vector<Moves> predictors{ClippedMoves(residuals.MedianWithout(row))};
    for (const std::size_t peer : model.peers) predictors.push_back(ClippedMoves(rows[peer].At(runs)));
    model.weights = FitWeights(search.MovesOf(row), predictors);
  }
}

Curve SharedNoise::Subtract(Curve curve, std::size_t row, const Residuals& residuals) const {
  const auto subtract = [&curve](const std::vector<double>& predictor, double weight, double limit) {
    for (std::size_t i = 0; i < predictor.size(); ++i) {
      curve.values[i] -= weight * std::clamp(predictor[i], -limit, limit);
    }
  };
  const Model& model = models_[row];
  subtract(residuals.MedianWithout(row), model.weights[0], HUGE_VAL);
  for (std::size_t i = 0; i < model.peers.size(); ++i) {
    const std::size_t peer = model.peers[i];
    subtract(residuals.rows()[peer].At(curve.runs), model.weights[i + 1], spike_sizes_[peer]);
  }
  return curve;
}

}  // namespace clgauge::stats
