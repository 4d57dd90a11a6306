#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <utility>
#include <vector>

// The strategy of `tune`. It knows nothing of kernels: it proposes points of a grid, and is told how they
// did.
namespace clgauge::analysis {

// The index of a value on each axis. All zeros is the kernel as written.
using Combination = std::vector<std::size_t>;

// Some values of one axis, the best guess first. What one of them gains is a sign for the others.
struct Neighbourhood {
  std::size_t axis = 0;
  std::vector<std::size_t> values;
  double weight = 1;  // with twice the weight, twice as many values are tried in the same time
  double delay = 0;   // of its first value, where 1 is the turn of the second
};

// Changes one axis of the best combination at a time, the most promising change first. When none is left, it
// changes several at random, until that has failed for a while. It holds only what it has proposed.
class Search {
 public:
  // Among equals, the earlier neighbourhood goes first.
  Search(std::size_t axes, std::vector<Neighbourhood> neighbourhoods);

  const Combination& best() const { return best_; }

  // What to try, in order, for as long as `best` stays. Empty when the search has ended.
  std::vector<Combination> Propose(std::size_t count);

  // Each proposal gets one of these three answers.
  void Dismiss(const Combination& combination);                 // there is no such candidate
  void RecordFailure(const Combination& combination);           // it did not build or run
  void Record(const Combination& combination, double speedup);  // over `best`

  void MoveTo(const Combination& combination);

 private:
  using Move = std::pair<std::size_t, std::size_t>;  // an axis and a value

  std::optional<Move> OnlyMoveIn(const Combination& combination) const;
  double Promise(const Move& move) const;  // its last speed, over that of the best value on its axis
  bool IsTried(const Move& move) const;
  std::vector<std::pair<double, Combination>> SingleMoves() const;  // each with its turn
  std::optional<Combination> Perturb();

  std::vector<Neighbourhood> neighbourhoods_;
  Combination best_;
  std::set<Combination> answered_;
  std::map<Move, double> speeds_;  // relative within an axis
  std::set<Move> dismissed_;
  std::set<Move> failed_;
  std::vector<Combination> perturbations_;  // proposed, and not yet answered
  std::size_t idle_perturbations_ = 0;
  std::mt19937 random_{1};  // two runs should try the same
};

}  // namespace clgauge::analysis
