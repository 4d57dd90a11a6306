#include "analysis/tune/search.h"

#include <algorithm>
#include <cmath>

namespace clgauge::analysis {
namespace {

// A change's turn is a number, and the least goes first. A neighbourhood's n-th untried value has n over its
// weight.
constexpr double kTurnOfRetry = 3;  // of a value that did as well as the best, before another axis changed
constexpr double kTurnOfDismissed = 8;  // another move may have made it possible
constexpr double kPromiseOfFailure = 0.7;
constexpr double kLeastPromise = 0.6;  // a value that did worse is not tried again alone

constexpr std::size_t kMostIdlePerturbations = 10;
constexpr std::size_t kDrawsForPerturbation = 300;

}  // namespace

Search::Search(std::size_t axes, std::vector<Neighbourhood> neighbourhoods)
    : neighbourhoods_(std::move(neighbourhoods)), best_(axes), answered_{best_} {
  for (std::size_t axis = 0; axis < axes; ++axis) speeds_[{axis, 0}] = 1;
}

std::vector<Combination> Search::Propose(std::size_t count) {
  std::vector<std::pair<double, Combination>> moves = SingleMoves();
  std::ranges::stable_sort(moves, {}, [](const auto& move) { return move.first; });
  std::vector<Combination> proposals;
  for (auto& [turn, combination] : moves) {
    if (proposals.size() < count) proposals.push_back(std::move(combination));
  }
  if (!proposals.empty() || idle_perturbations_ >= kMostIdlePerturbations) return proposals;
  std::erase_if(perturbations_,
                [&](const Combination& perturbation) { return answered_.contains(perturbation); });
  while (perturbations_.size() < count) {
    const std::optional<Combination> perturbation = Perturb();
    if (!perturbation) break;
    perturbations_.push_back(*perturbation);
  }
  return perturbations_;
}

void Search::Dismiss(const Combination& combination) {
  answered_.insert(combination);
  if (const std::optional<Move> move = OnlyMoveIn(combination)) dismissed_.insert(*move);
}

void Search::RecordFailure(const Combination& combination) {
  answered_.insert(combination);
  if (const std::optional<Move> move = OnlyMoveIn(combination)) {
    failed_.insert(*move);
  } else {
    ++idle_perturbations_;
  }
}

void Search::Record(const Combination& combination, double speedup) {
  answered_.insert(combination);
  if (const std::optional<Move> move = OnlyMoveIn(combination)) {
    speeds_[*move] = speedup * speeds_.at({move->first, best_[move->first]});
  } else {
    ++idle_perturbations_;
  }
}

void Search::MoveTo(const Combination& combination) {
  const std::optional<Move> only = OnlyMoveIn(combination);
  for (std::size_t axis = 0; axis < best_.size(); ++axis) {
    // A perturbation does not tell which of its changes gained.
    const double before = speeds_.at({axis, best_[axis]});
    double& speed = speeds_.try_emplace({axis, combination[axis]}, before).first->second;
    if (!only) speed = before;
  }
  best_ = combination;
  answered_.insert(best_);
  perturbations_.clear();
  idle_perturbations_ = 0;
}

std::optional<Search::Move> Search::OnlyMoveIn(const Combination& combination) const {
  std::vector<Move> moves;
  for (std::size_t axis = 0; axis < best_.size(); ++axis) {
    if (combination[axis] != best_[axis]) moves.emplace_back(axis, combination[axis]);
  }
  return moves.size() == 1 ? std::optional(moves.front()) : std::nullopt;
}

double Search::Promise(const Move& move) const {
  const auto speed = speeds_.find(move);
  return speed == speeds_.end() ? kPromiseOfFailure
                                : speed->second / speeds_.at({move.first, best_[move.first]});
}

bool Search::IsTried(const Move& move) const { return speeds_.contains(move) || failed_.contains(move); }

std::vector<std::pair<double, Combination>> Search::SingleMoves() const {
  std::vector<std::pair<double, Combination>> moves;
  for (const auto& [axis, values, weight, delay] : neighbourhoods_) {
    double tries = 0;
    double gain = 1;
    for (const std::size_t value : values) {
      const auto speed = speeds_.find({axis, value});
      if (value == 0 || !IsTried({axis, value})) continue;
      ++tries;
      if (speed != speeds_.end()) gain = std::max(gain, speed->second / speeds_.at({axis, 0}));
    }
    for (const std::size_t value : values) {
      const Move move{axis, value};
      Combination combination = best_;
      combination[axis] = value;
      if (answered_.contains(combination)) continue;
      if (IsTried(move)) {
        const double promise = Promise(move);
        if (promise >= kLeastPromise) moves.emplace_back(kTurnOfRetry / std::pow(promise, 4), combination);
      } else if (dismissed_.contains(move)) {
        moves.emplace_back(kTurnOfDismissed, combination);
      } else {
        moves.emplace_back(delay + tries++ / (weight * (1 + 2 * std::log2(gain))), combination);
      }
    }
  }
  return moves;
}

std::optional<Combination> Search::Perturb() {
  // The values that have done well are drawn most.
  std::vector<Move> moves;
  std::vector<double> chances;
  for (const Neighbourhood& neighbourhood : neighbourhoods_) {
    for (const std::size_t value : neighbourhood.values) {
      const Move move{neighbourhood.axis, value};
      const bool is_known = IsTried(move);
      if (value == best_[neighbourhood.axis] || (!is_known && neighbourhood.weight <= 1)) continue;
      moves.push_back(move);
      chances.push_back(neighbourhood.weight * std::pow(std::min(Promise(move), 1.0), 2));
    }
  }
  if (moves.size() < 2) return std::nullopt;
  std::discrete_distribution<std::size_t> draw(chances.begin(), chances.end());
  for (std::size_t attempt = 0; attempt < kDrawsForPerturbation; ++attempt) {
    Combination combination = best_;
    for (std::size_t drawn = 0; drawn < 2 + attempt / 10; ++drawn) {
      const auto& [axis, value] = moves[draw(random_)];
      combination[axis] = value;
    }
    const bool is_new =
        !answered_.contains(combination) && std::ranges::count(perturbations_, combination) == 0;
    if (is_new && !OnlyMoveIn(combination)) return combination;
  }
  return std::nullopt;
}

}  // namespace clgauge::analysis
