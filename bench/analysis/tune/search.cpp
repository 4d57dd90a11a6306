#include "analysis/tune/search.h"

#include <algorithm>
#include <cmath>

namespace clgauge::analysis {
namespace {

// A change's turn is a number, and the least goes first. A lead's n-th untried value has n over its weight.
constexpr double kTurnOfRetry = 3;  // of a value that did as well as the best, before another axis changed
constexpr double kTurnOfDismissed = 8;  // another change may have made it possible
constexpr double kPromiseOfFailure = 0.7;
constexpr double kLeastPromise = 0.6;  // a value that did worse is not tried again alone

constexpr std::size_t kMostIdleLeaps = 10;
constexpr std::size_t kDrawsForLeap = 300;

}  // namespace

Search::Search(std::size_t axes, std::vector<Lead> leads)
    : leads_(std::move(leads)), best_(axes), answered_{best_} {
  for (std::size_t axis = 0; axis < axes; ++axis) speeds_[{axis, 0}] = 1;
}

std::vector<Combination> Search::Propose(std::size_t count) {
  std::vector<std::pair<double, Combination>> changes = SingleChanges();
  std::ranges::stable_sort(changes, {}, [](const auto& change) { return change.first; });
  std::vector<Combination> proposals;
  for (auto& [turn, combination] : changes) {
    if (proposals.size() < count) proposals.push_back(std::move(combination));
  }
  if (!proposals.empty() || idle_leaps_ >= kMostIdleLeaps) return proposals;
  std::erase_if(leaps_, [&](const Combination& leap) { return answered_.contains(leap); });
  while (leaps_.size() < count) {
    const std::optional<Combination> leap = Leap();
    if (!leap) break;
    leaps_.push_back(*leap);
  }
  return leaps_;
}

void Search::Dismiss(const Combination& combination) {
  answered_.insert(combination);
  if (const std::optional<Change> change = OnlyChangeIn(combination)) dismissed_.insert(*change);
}

void Search::RecordFailure(const Combination& combination) {
  answered_.insert(combination);
  if (const std::optional<Change> change = OnlyChangeIn(combination)) {
    failed_.insert(*change);
  } else {
    ++idle_leaps_;
  }
}

void Search::Record(const Combination& combination, double speedup) {
  answered_.insert(combination);
  if (const std::optional<Change> change = OnlyChangeIn(combination)) {
    speeds_[*change] = speedup * speeds_.at({change->first, best_[change->first]});
  } else {
    ++idle_leaps_;
  }
}

void Search::MoveTo(const Combination& combination) {
  const std::optional<Change> only = OnlyChangeIn(combination);
  for (std::size_t axis = 0; axis < best_.size(); ++axis) {
    // A leap does not tell which of its changes gained.
    const double before = speeds_.at({axis, best_[axis]});
    double& speed = speeds_.try_emplace({axis, combination[axis]}, before).first->second;
    if (!only) speed = before;
  }
  best_ = combination;
  answered_.insert(best_);
  leaps_.clear();
  idle_leaps_ = 0;
}

std::optional<Search::Change> Search::OnlyChangeIn(const Combination& combination) const {
  std::vector<Change> changes;
  for (std::size_t axis = 0; axis < best_.size(); ++axis) {
    if (combination[axis] != best_[axis]) changes.emplace_back(axis, combination[axis]);
  }
  return changes.size() == 1 ? std::optional(changes.front()) : std::nullopt;
}

double Search::Promise(const Change& change) const {
  const auto speed = speeds_.find(change);
  return speed == speeds_.end() ? kPromiseOfFailure
                                : speed->second / speeds_.at({change.first, best_[change.first]});
}

bool Search::IsTried(const Change& change) const {
  return speeds_.contains(change) || failed_.contains(change);
}

std::vector<std::pair<double, Combination>> Search::SingleChanges() const {
  std::vector<std::pair<double, Combination>> changes;
  for (const auto& [axis, values, weight, delay] : leads_) {
    double tries = 0;
    double gain = 1;
    for (const std::size_t value : values) {
      const auto speed = speeds_.find({axis, value});
      if (value == 0 || !IsTried({axis, value})) continue;
      ++tries;
      if (speed != speeds_.end()) gain = std::max(gain, speed->second / speeds_.at({axis, 0}));
    }
    for (const std::size_t value : values) {
      const Change change{axis, value};
      Combination combination = best_;
      combination[axis] = value;
      if (answered_.contains(combination)) continue;
      if (IsTried(change)) {
        const double promise = Promise(change);
        if (promise >= kLeastPromise) changes.emplace_back(kTurnOfRetry / std::pow(promise, 4), combination);
      } else if (dismissed_.contains(change)) {
        changes.emplace_back(kTurnOfDismissed, combination);
      } else {
        changes.emplace_back(delay + tries++ / (weight * (1 + 2 * std::log2(gain))), combination);
      }
    }
  }
  return changes;
}

std::optional<Combination> Search::Leap() {
  // The values that have done well are drawn most.
  std::vector<Change> changes;
  std::vector<double> chances;
  for (const Lead& lead : leads_) {
    for (const std::size_t value : lead.values) {
      const Change change{lead.axis, value};
      const bool is_known = IsTried(change);
      if (value == best_[lead.axis] || (!is_known && lead.weight <= 1)) continue;
      changes.push_back(change);
      chances.push_back(lead.weight * std::pow(std::min(Promise(change), 1.0), 2));
    }
  }
  if (changes.size() < 2) return std::nullopt;
  std::discrete_distribution<std::size_t> draw(chances.begin(), chances.end());
  for (std::size_t attempt = 0; attempt < kDrawsForLeap; ++attempt) {
    Combination combination = best_;
    for (std::size_t drawn = 0; drawn < 2 + attempt / 10; ++drawn) {
      const auto& [axis, value] = changes[draw(random_)];
      combination[axis] = value;
    }
    const bool is_new = !answered_.contains(combination) && std::ranges::count(leaps_, combination) == 0;
    if (is_new && !OnlyChangeIn(combination)) return combination;
  }
  return std::nullopt;
}

}  // namespace clgauge::analysis
