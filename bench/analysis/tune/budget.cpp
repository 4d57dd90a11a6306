#include "analysis/tune/budget.h"

#include <algorithm>
#include <iterator>

namespace clgauge::analysis {
namespace {

// Shares of the budget.
constexpr double kMostForCounting = 0.1;
constexpr double kMostForOneWait = 0.2;
constexpr double kMostForPruning = 0.15;
constexpr double kMostForTrials = 0.15;

constexpr double kSlowdownOfCounting = 100;  // at worst
constexpr double kTriesOfTrials = 8;         // they take about as long as so many tries
constexpr double kSecondsOfSlowBuild = 3;    // tiles and vectors, which gain most, compile slowest
constexpr double kSecondsOfPairs = 1;
constexpr std::size_t kFewestPairs = 2;  // enough for a large gain
constexpr std::size_t kMostPairs = 15;

}  // namespace

std::size_t Budget::CountingStride(double kernel_seconds) const {
  return 1 + static_cast<std::size_t>(kSlowdownOfCounting * kernel_seconds / (kMostForCounting * seconds_));
}

bool Budget::HasTimeFor(std::size_t tries, double pair_seconds) const {
  const double trying = static_cast<double>(tries) * SecondsOfTry();
  return SpareSeconds(pair_seconds) > std::min(trying, kMostForPruning * seconds_);
}

double Budget::LongestWait(double pair_seconds) const {
  const double fair = std::min(kMostForOneWait * seconds_, SpareSeconds(pair_seconds) / 2);
  // What tries need on this machine, under its load.
  const double needed = 2 * std::max(set_up_seconds_, SecondsOfTry()) + kSecondsOfSlowBuild;
  return std::max(fair, needed);
}

std::size_t Budget::ConfirmingPairs(double pair_seconds) {
  return static_cast<std::size_t>(
      std::clamp<double>(kSecondsOfPairs / pair_seconds, kFewestPairs, kMostPairs));
}

// The lower median, since one candidate that hangs says nothing of the next.
double Budget::SecondsOfTry() const {
  if (tries_.size() < 3) return 0;
  return *std::next(tries_.begin(), static_cast<std::ptrdiff_t>((tries_.size() - 1) / 2));
}

// Confirming takes the paired runs, another seed's inputs and results, and the trials of other launches.
double Budget::SpareSeconds(double pair_seconds) const {
  const double pairs = static_cast<double>(ConfirmingPairs(pair_seconds) + 2);
  const double trials = std::min(kMostForTrials * seconds_, kTriesOfTrials * SecondsOfTry());
  return SecondsLeft() - set_up_seconds_ - SecondsOfTry() - trials - pairs * pair_seconds;
}

}  // namespace clgauge::analysis
