#include "analysis/tune/candidate_timer.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "stats/paired.h"

namespace clgauge::analysis {
namespace {

constexpr double kRepetitionSeconds = 0.005;
constexpr double kHopeless = 3;   // times the best; a first launch is slower than later ones
constexpr double kLongRun = 0.1;  // seconds; one such run is steady enough, and more would eat the budget
constexpr double kClearlyFaster = 2;

}  // namespace

CandidateTimer::CandidateTimer(Worker& worker, source::FrontEnd& front_end, const Workload& original,
                               const Measurement& measured)
    : worker_(&worker),
      guard_(worker.device(), std::bind_front(&Worker::Sample, &worker), front_end, original, measured) {}

ValueOrError<Gain> CandidateTimer::Compare(const Workload& best, double best_seconds,
                                           const Workload& candidate, double lost) {
  try {
    guard_.RequireShort(candidate);
  } catch (const Unsupported& reason) {
    return RowError{RowError::Kind::kUnsupported, reason.what()};
  }
  const Rounds glance{.count = 2,
                      .seconds = kRepetitionSeconds,
                      .give_up_seconds = std::clamp(kHopeless * best_seconds, kRepetitionSeconds, kLongRun)};
  const Measurement measured = worker_->Sample({candidate}, glance).front();
  if (measured.error) return *measured.error;
  const Gain glanced{best_seconds, std::ranges::min(TimesOf(measured))};
  if (glanced.Ratio() < lost || glanced.Ratio() > kClearlyFaster || best_seconds > kLongRun) return glanced;
  return Measure(best, candidate, stats::kFewestPairs);
}

ValueOrError<Gain> CandidateTimer::Measure(const Workload& before, const Workload& after, std::size_t pairs) {
  const std::vector<Measurement> measured =
      worker_->Sample({before, after}, {.count = pairs, .seconds = kRepetitionSeconds});
  for (const Measurement& one : measured) {
    if (one.error) return *one.error;
  }
  return PairedGain(TimesOf(measured[0]), TimesOf(measured[1]));
}

}  // namespace clgauge::analysis
