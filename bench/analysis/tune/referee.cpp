#include "analysis/tune/referee.h"

#include <algorithm>
#include <functional>
#include <variant>
#include <vector>

#include "stats/paired.h"

namespace clgauge::analysis {
namespace {

constexpr double kRepetitionSeconds = 0.005;
constexpr double kHopeless = 3;   // times the best; a first launch is slower than later ones
constexpr double kLongRun = 0.1;  // seconds; one such run is steady enough, and more would eat the budget
constexpr double kClearlyFaster = 2;

}  // namespace

Referee::Referee(Worker& worker, source::FrontEnd& front_end, const Workload& original,
                 const Measurement& measured)
    : worker_(&worker),
      original_(&original),
      guard_(worker.device(), std::bind_front(&Worker::Sample, &worker), front_end, original, measured) {}

std::optional<Duel> Referee::Compare(const Workload& best, double best_seconds, const Workload& candidate,
                                     double lost) {
  try {
    guard_.RequireShort(candidate);
  } catch (const Unsupported&) {
    CountFailure(RowError::Kind::kUnsupported);
    return std::nullopt;
  }
  const Rounds glance{.count = 2,
                      .seconds = kRepetitionSeconds,
                      .give_up_seconds = std::clamp(kHopeless * best_seconds, kRepetitionSeconds, kLongRun)};
  const Measurement measured = worker_->Sample({candidate}, glance).front();
  if (measured.error) {
    CountFailure(measured.error->kind);
    return std::nullopt;
  }
  const Duel glanced{std::ranges::min(TimesOf(measured)), best_seconds};
  if (glanced.Speedup() < lost || glanced.Speedup() > kClearlyFaster || best_seconds > kLongRun)
    return glanced;
  const std::optional<Gain> gain = Measure(best, candidate, stats::kFewestPairs);
  return gain ? std::optional(Duel{gain->after_seconds, gain->before_seconds}) : std::nullopt;
}

std::optional<Gain> Referee::Measure(const Workload& before, const Workload& after, std::size_t pairs) {
  const std::vector<Measurement> measured =
      worker_->Sample({before, after}, {.count = pairs, .seconds = kRepetitionSeconds});
  for (const Measurement& one : measured) {
    if (!one.error) continue;
    CountFailure(one.error->kind);
    return std::nullopt;
  }
  return PairedGain(TimesOf(measured[0]), TimesOf(measured[1]));
}

bool Referee::HasRandomFills() const {
  return std::ranges::any_of(original_->problem.buffers, [](const WorkloadBuffer& buffer) {
    const auto* fills = std::get_if<std::vector<FieldFill>>(&buffer.contents);
    return fills != nullptr && std::ranges::any_of(*fills, [](const FieldFill& fill) {
             return fill.expression.text.find("rand") != std::string::npos;
           });
  });
}

bool Referee::AgreesOnOtherSeed(const Workload& candidate) {
  Workload reseeded = candidate;
  WorkloadProblem& problem = reseeded.problem;
  ++problem.seed;
  // The user's checks say what to compare, and how closely.
  for (WorkloadCheck& check : problem.checks) {
    check.wanted = original_->procedure;
    if (check.reduction == Reduction::kNone) continue;
    check.count = FindBuffer(problem.buffers, check.buffer.text)->count * check.field.lanes;
  }
  const ValueOrError<BufferContents> outcome = worker_->Execute(reseeded, {});
  if (const auto* error = std::get_if<RowError>(&outcome)) CountFailure(error->kind);
  return std::holds_alternative<BufferContents>(outcome);
}

}  // namespace clgauge::analysis
