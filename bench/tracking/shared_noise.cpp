#include "tracking/shared_noise.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace clgauge::tracking {
namespace {

using Moves = std::vector<double>;  // from each run to the next; zero beside a gap

constexpr double kGap = std::numeric_limits<double>::quiet_NaN();

double Dot(const Moves& one, const Moves& other) {
  return std::transform_reduce(one.begin(), one.end(), other.begin(), 0.0);
}

Moves ClippedMoves(const Curve& curve) {
  const double limit = 4 * RunToRunNoise(curve);
  Moves moves(curve.size());
  for (std::size_t run = 1; run < curve.size(); ++run) {
    const double move = curve[run] - curve[run - 1];
    if (!std::isnan(move)) moves[run] = std::clamp(move, -limit, limit);
  }
  return moves;
}

// Only rows nearby in the list are tried, which keeps the cost linear in their number.
std::vector<std::size_t> LikestRows(const std::vector<Moves>& moves, const std::vector<double>& lengths,
                                    std::size_t row, std::size_t count) {
  constexpr std::size_t kReach = 128;
  if (count == 0) return {};
  std::vector<std::pair<double, std::size_t>> ranking;
  for (std::size_t other = row - std::min(row, kReach); other < std::min(moves.size(), row + kReach);
       ++other) {
    if (other == row || lengths[other] == 0) continue;
    ranking.emplace_back(-Dot(moves[row], moves[other]) / lengths[other], other);
  }
  std::ranges::sort(ranking);
  std::vector<std::size_t> rows(std::min(count, ranking.size()));
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = ranking[i].second;
  return rows;
}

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

Residuals::Residuals(std::vector<Curve> rows) : rows_(std::move(rows)), sorted_(rows_.at(0).size()) {
  for (std::size_t run = 0; run < sorted_.size(); ++run) {
    for (const Curve& row : rows_) {
      if (!std::isnan(row[run])) sorted_[run].push_back(row[run]);
    }
    std::ranges::sort(sorted_[run]);
  }
}

Curve Residuals::Median() const {
  Curve median;
  for (const std::vector<double>& values : sorted_) {
    const std::size_t count = values.size();
    median.push_back(count < kRowsForCommonMovement ? kGap
                                                    : (values[(count - 1) / 2] + values[count / 2]) / 2);
  }
  return median;
}

Curve Residuals::MedianWithout(std::size_t row) const {
  Curve median(sorted_.size(), kGap);
  for (std::size_t run = 0; run < median.size(); ++run) {
    const std::vector<double>& values = sorted_[run];
    const double own = rows_[row][run];
    if (values.size() < kRowsForCommonMovement || std::isnan(own)) continue;
    const auto other = [&](std::size_t rank) { return values[values[rank] < own ? rank : rank + 1]; };
    median[run] = (other((values.size() - 2) / 2) + other((values.size() - 1) / 2)) / 2;
  }
  return median;
}

SharedNoise::SharedNoise(const Residuals& residuals, std::size_t most_peers) {
  constexpr std::size_t kRunsPerPeer = 10;  // with fewer, the weights would fit chance
  std::vector<Moves> moves;
  std::vector<double> lengths;
  for (const Curve& row : residuals.rows()) {
    spike_sizes_.push_back(8 * RunToRunNoise(row));
    moves.push_back(ClippedMoves(row));
    lengths.push_back(std::sqrt(Dot(moves.back(), moves.back())));
  }
  if (moves.size() < kRowsForCommonMovement) most_peers = 0;
  for (std::size_t row = 0; row < moves.size(); ++row) {
    const auto runs = static_cast<std::size_t>(std::ranges::count_if(moves[row], std::identity()));
    Model& model = models_.emplace_back();
    model.peers = LikestRows(moves, lengths, row, std::min(most_peers, runs / kRunsPerPeer));
    std::vector<Moves> predictors{ClippedMoves(residuals.MedianWithout(row))};
    for (const std::size_t peer : model.peers) predictors.push_back(moves[peer]);
    model.weights = FitWeights(moves[row], predictors);
  }
}

Curve SharedNoise::Subtract(Curve curve, std::size_t row, const Residuals& residuals) const {
  const auto subtract = [&curve](const Curve& predictor, double weight, double limit) {
    for (std::size_t run = 0; run < curve.size(); ++run) {
      if (!std::isnan(predictor[run])) curve[run] -= weight * std::clamp(predictor[run], -limit, limit);
    }
  };
  const Model& model = models_[row];
  subtract(residuals.MedianWithout(row), model.weights[0], HUGE_VAL);
  for (std::size_t i = 0; i < model.peers.size(); ++i) {
    subtract(residuals.rows()[model.peers[i]], model.weights[i + 1], spike_sizes_[model.peers[i]]);
  }
  return curve;
}

}  // namespace clgauge::tracking
