#include "analysis/experiments/timing.h"

#include <algorithm>
#include <span>

namespace clgauge::analysis {

ValueOrError<Gain> Screen(const TakeSamples& sample, double before_seconds, const Workload& after) {
  constexpr double kHopeless = 3;  // times as slow; a first launch is slower than later ones
  const Rounds rounds{.count = 2,
                      .seconds = kShortRepetition,
                      .give_up_seconds = std::clamp(kHopeless * before_seconds, kShortRepetition, kLongRun)};
  const Measurement measured = sample({after}, rounds).front();
  if (measured.error) return *measured.error;
  return Gain{before_seconds, std::ranges::min(TimesOf(measured))};
}

std::vector<ValueOrError<Gain>> Confirm(const TakeSamples& sample, const Workload& before,
                                        std::vector<Workload> after, const Rounds& rounds,
                                        double Repetition::*clock) {
  after.insert(after.begin(), before);
  const std::vector<Measurement> measured = sample(after, rounds);
  const Measurement& base = measured.front();
  std::vector<ValueOrError<Gain>> gains;
  for (const Measurement& one : std::span(measured).subspan(1)) {
    if (one.error) {
      gains.emplace_back(*one.error);
    } else if (base.error) {
      gains.emplace_back(RowError{.message = "what it was timed beside failed: " + base.error->message});
    } else {
      gains.emplace_back(PairedGain(TimesOf(base, clock), TimesOf(one, clock)));
    }
  }
  return gains;
}

}  // namespace clgauge::analysis
