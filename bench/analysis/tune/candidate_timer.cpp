#include "analysis/tune/candidate_timer.h"

#include <algorithm>
#include <functional>
#include <variant>

#include "stats/paired.h"

namespace clgauge::analysis {
namespace {

constexpr double kClearlyFaster = 2;
// So short a time moves by a third with the device's clock, so a time from before proves little.
constexpr double kFleeting = 100e-6;
constexpr double kLostIfFleeting = 0.7;

}  // namespace

CandidateTimer::CandidateTimer(Worker& worker, source::FrontEnd& front_end, const Workload& original,
                               const Measurement& measured)
    : sample_(std::bind_front(&Worker::Sample, &worker)),
      guard_(worker.device(), sample_, front_end, original, measured) {}

ValueOrError<Gain> CandidateTimer::Compare(const Workload& best, double best_seconds,
                                           const Workload& candidate, double lost) {
  try {
    guard_.RequireShort(candidate);
  } catch (const Unsupported& reason) {
    return RowError{RowError::Kind::kUnsupported, reason.what()};
  }
  if (best_seconds < kFleeting) lost = std::min(lost, kLostIfFleeting);
  ValueOrError<Gain> screened = Screen(sample_, best_seconds, candidate);
  const auto* gain = std::get_if<Gain>(&screened);
  if (gain == nullptr || gain->Ratio() < lost || gain->Ratio() > kClearlyFaster || best_seconds > kLongRun)
    return screened;
  return Measure(best, candidate, stats::kFewestPairs);
}

ValueOrError<Gain> CandidateTimer::Measure(const Workload& before, const Workload& after, std::size_t pairs) {
  return Confirm(sample_, before, {after}, {.count = pairs, .seconds = kShortRepetition}).front();
}

}  // namespace clgauge::analysis
