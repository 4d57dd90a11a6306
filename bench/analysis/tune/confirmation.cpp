#include "analysis/tune/confirmation.h"

#include <algorithm>
#include <set>
#include <utility>
#include <variant>

#include "analysis/tune/crossover.h"
#include "description/through_contract.h"

namespace clgauge::analysis {

using contract::Permission;

namespace {

constexpr std::size_t kMostRivalsTimed = 3;

// Whether it takes odd sizes and any arguments. Buffers are nearly always aligned.
bool TakesAnySize(const Candidate& candidate) {
  const auto needs_multiple = [](const contract::Condition& condition) {
    const auto* divides = std::get_if<contract::Divides>(&condition);
    return divides != nullptr && divides->dividend.kind != contract::Expression::Kind::kAddress;
  };
  return std::ranges::none_of(candidate.changes, [&](const AppliedChange& change) {
    return FixesValue(change.terms) || std::ranges::any_of(change.terms.conditions, needs_multiple);
  });
}

}  // namespace

Permission PermissionOf(const Space& space, const Candidate& candidate, const AppliedChange& change) {
  const Experiment& experiment =
      space.axes()[change.axis].values[candidate.combination[change.axis]].experiment.value();
  return experiment.effect == Effect::kGivesUpAccuracy ? Permission::kPrecision : change.terms.permission;
}

ValueOrError<Confirmed> Confirmation::Run(const Candidate& candidate, double original_seconds,
                                          double seconds) try {
  const Workload& plain = space.Make(space.Plain(candidate.combination)).workload;
  const std::vector<const Candidate*> tiers = TiersOf(candidate, original_seconds);
  std::vector<Version> versions;
  versions.reserve(tiers.size());
  for (const Candidate* tier : tiers) versions.push_back(VersionOf(*tier));
  // All tiers are built with the first one's options.
  for (Version& version : versions) version.terms[""] = versions.front().terms.at("");
  Confirmed confirmed;
  confirmed.contracts = ContractsOf(front_end, worker.device(), plain, versions);
  Workload tuned = plain;
  ApplyContracts(confirmed.contracts, worker.device(), tuned);

  const ValueOrError<Gain> measured = MeasureGain(tuned, original_seconds + seconds);
  if (const auto* error = std::get_if<RowError>(&measured)) return *error;
  if (!std::get<Gain>(measured).IsCertain()) return Confirmed();
  confirmed.gain = std::get<Gain>(measured);

  if (std::optional<RowError> error = Verify(candidate, tuned, confirmed)) return *error;
  for (contract::Contract& contract : confirmed.contracts) {
    LeaveSmallLaunches(
        worker, plain, [&] { return budget.SecondsLeft() > 0; }, contract);
    AddOpeningComment(contract);
  }
  return confirmed;
} catch (const Unsupported& reason) {
  return RowError{RowError::Kind::kBuildFailure,
                  fmt::format("it cannot stand beside the original: {}", reason.what())};
}

// With more pairs where the first leave it open.
ValueOrError<Gain> Confirmation::MeasureGain(const Workload& tuned, double pair_seconds) {
  const std::size_t pairs = Budget::ConfirmingPairs(pair_seconds);
  ValueOrError<Gain> measured = timer.Measure(original, tuned, pairs);
  const auto* gain = std::get_if<Gain>(&measured);
  if (gain == nullptr || gain->IsCertain() || gain->Ratio() <= kSmallestGain) return measured;
  return timer.Measure(original, tuned, 3 * pairs);
}

const Candidate& Confirmation::Keeping(const Candidate& candidate,
                                       const std::function<bool(const AppliedChange&)>& keeps) {
  Combination combination = candidate.combination;
  for (const AppliedChange& change : candidate.changes) {
    if (!keeps(change)) combination[change.axis] = 0;
  }
  return space.Make(combination);
}

// Below one that is for fixed values comes the same without them, and below one that needs multiples, the
// best rival that needs none. Each must gain too.
std::vector<const Candidate*> Confirmation::TiersOf(const Candidate& candidate, double original_seconds) {
  std::vector<const Candidate*> tiers{&candidate};
  const auto add = [&](const Candidate& lower) {
    if (lower.changes.empty() || lower.combination == tiers.back()->combination) return;
    const ValueOrError<Gain> measured = timer.Compare(original, original_seconds, lower.workload, 1);
    const auto* gain = std::get_if<Gain>(&measured);
    if (gain != nullptr && gain->Ratio() >= kSmallestGain) tiers.push_back(&lower);
  };
  const auto is_general = [](const AppliedChange& change) { return !FixesValue(change.terms); };
  add(Keeping(candidate, is_general));
  std::set<Combination> timed;
  for (const Candidate* rival : rivals) {
    if (TakesAnySize(*tiers.back()) || timed.size() == kMostRivalsTimed) break;
    const Candidate& general = Keeping(*rival, is_general);
    // A rival's time says nothing if its other changes decline without the values.
    const bool is_whole = std::ssize(general.changes) == std::ranges::count_if(rival->changes, is_general);
    if (is_whole && !general.changes.empty() && TakesAnySize(general) &&
        timed.insert(general.combination).second)
      add(general);
  }
  return tiers;
}

Version Confirmation::VersionOf(const Candidate& candidate) const {
  Version version{.workload = &candidate.workload};
  // A compiler may fuse the operations of any changed kernel otherwise, and only an exact run has ruled that
  // out.
  version.terms[""].Permit(std::min(granted, Permission::kRounding));
  for (const AppliedChange& change : candidate.changes) {
    contract::Terms& terms = version.terms[space.axes()[change.axis].kernel];
    terms = Compose(terms, change.terms);
    terms.Permit(PermissionOf(space, candidate, change));
  }
  return version;
}

std::optional<RowError> Confirmation::Verify(const Candidate& candidate, const Workload& tuned,
                                             Confirmed& confirmed) {
  Verifier verifier(worker, front_end);
  const bool is_exact = granted == Permission::kNone;
  if (std::optional<RowError> error = is_exact ? verifier.CompareBits(original, tuned) : std::nullopt)
    return error;
  if (std::optional<RowError> error = verifier.TryOtherSeed(original, tuned, confirmed.evidence))
    return error;

  const Candidate& imprecise = Keeping(candidate, [&](const AppliedChange& change) {
    return PermissionOf(space, candidate, change) == Permission::kPrecision;
  });
  const Verifier::Settings settings{.is_exact = is_exact,
                                    .has_time = [&] { return budget.SecondsLeft() > 0; },
                                    .resized = resized,
                                    .imprecise = imprecise.changes.empty() ? nullptr : &imprecise.workload};
  const Workload& plain = space.Make(space.Plain(candidate.combination)).workload;
  for (contract::Contract& contract : confirmed.contracts) {
    if (std::optional<RowError> error =
            verifier.TryOtherLaunches(plain, settings, contract, confirmed.evidence))
      return error;
  }
  return std::nullopt;
}

}  // namespace clgauge::analysis
