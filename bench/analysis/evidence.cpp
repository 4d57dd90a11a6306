#include "analysis/evidence.h"

#include <algorithm>

#include "description/experiment_names.h"
#include "measure/cold_start.h"
#include "results/keys.h"
#include "results/row_name.h"
#include "stats/sample.h"
#include "support/errors.h"
#include "support/stopwatch.h"
#include "support/text.h"
#include "tracking/estimate.h"

namespace clgauge {
namespace {

namespace row_key = results::row_key;
using Observations = std::vector<Observation>;

constexpr double kSmallestGain = 1.05;
constexpr double kFalseGainRate = 0.01;  // for each candidate
constexpr int kRepetitions = 9;
constexpr int kFewestRepetitions = tracking::kFewestPairs;
constexpr double kLongRoundSeconds = 3;  // as for a slow kernel, or much data to upload and check

template <typename List>
auto* Find(List& observations, std::string_view variant) {
  const auto found = std::ranges::find(observations, variant, &Observation::variant);
  return found == observations.end() ? nullptr : &*found;
}

void Take(const results::Row& row, Observation& observation) {
  if (!observation.timed()) return;
  observation.outcome = row.outcome;
  observation.message = row.message;
  if (!observation.timed()) return;
  const double uses = observation.variant == experiment::kBatched ? experiment::kBatchSize : 1;
  observation.seconds.push_back(row.real_seconds / uses);
  observation.wall_seconds.push_back(row.fields.Number(row_key::kWallSeconds).value_or(row.real_seconds) /
                                     uses);
  observation.build_seconds.push_back(row.fields.Number(PhaseKey("build")).value_or(0));
  if (observation.seconds.back() <= observation.Typical()) observation.fields = row.fields;
}

Observations Observe(const results::Document& document) {
  Observations observations;
  for (const results::Row& row : document.rows) {
    const std::optional<results::RowName> name = results::RowName::Parse(row.name);
    if (!name || row.fields.Has(row_key::kMeasuresCeiling) || !row.aggregate.empty()) continue;
    if (Find(observations, name->variant) == nullptr) observations.push_back({.variant = name->variant});
    Take(row, *Find(observations, name->variant));
  }
  return observations;
}

void Compare(const Observation& base, Observation& trial) {
  if (!base.timed() || !trial.timed()) return;
  const tracking::RowTimes before{.seconds = trial.TimesOf(base)};
  const tracking::RowTimes after{.seconds = trial.TimesOf(trial)};
  trial.against_seconds = before.Typical();
  trial.speedup = *before.Typical() / *after.Typical();
  if (before.seconds.size() < tracking::kFewestPairs || before.seconds.size() != after.seconds.size()) return;
  // A kernel much shorter than its launch can get faster without the use that it is part of doing so.
  const double saved = *before.Typical() - *after.Typical();
  trial.is_gain = saved > (kSmallestGain - 1) * Median(base.wall_seconds) &&
                  tracking::EstimatePaired({&before, &after}, kFalseGainRate).High() * kSmallestGain < 1;
}

// The best two shapes of group, and each option, if they look faster.
std::vector<std::string> Candidates(const Evidence& evidence) {
  Observations promising;
  for (const Observation& observation : evidence.observations) {
    if (observation.speedup.value_or(0) > kSmallestGain) promising.push_back(observation);
  }
  std::ranges::sort(promising, std::greater(), [](const Observation& one) { return *one.speedup; });
  std::vector<std::string> candidates;
  int shapes = 0;
  for (const Observation& one : promising) {
    if (!one.variant.starts_with(experiment::kGroupsPrefix) || ++shapes <= 2)
      candidates.push_back(one.variant);
  }
  return candidates;
}

// Measures the trials against the base in a round of their own, and replaces what was known of them.
void Measure(std::string_view base, std::string_view trials, int repetitions, const RunRound& run,
             Evidence& evidence) {
  Observations fresh = Observe(run({fmt::format("{}|{}", base, trials), repetitions}));
  const Observation* fresh_base = Find(fresh, base);
  for (Observation& observation : fresh) {
    if (fresh_base != nullptr && observation.variant != base) Compare(*fresh_base, observation);
  }
  for (Observation& observation : fresh) {
    Observation* known = Find(evidence.observations, observation.variant);
    if (known == nullptr) {
      evidence.observations.push_back(std::move(observation));
      continue;
    }
    known->fields.Merge(observation.fields);  // only the first round has the ceilings
    observation.fields = known->fields;
    *known = std::move(observation);
  }
}

// The kernel as written runs alone first, so that one which hangs is waited for once.
Evidence MeasureAsWritten(const RunRound& run) {
  const results::Document document =
      run({.variants = std::string(experiment::kAsWritten), .with_ceilings = true});
  for (const results::Row& row : document.rows) {
    const std::optional<results::RowName> name = results::RowName::Parse(row.name);
    if (name && name->variant == experiment::kAsWritten) return {document.context, *name, Observe(document)};
  }
  throw Error("the kernel did not run");
}

}  // namespace

double Observation::Typical() const { return Median(seconds); }

const std::vector<double>& Observation::TimesOf(const Observation& side) const {
  if (variant == experiment::kCachedUse) return side.build_seconds;
  return variant == experiment::kBatched ? side.wall_seconds : side.seconds;
}

std::string Observation::Change() const {
  return fields.Has(row_key::kLabel) ? fields.Text(row_key::kLabel) : variant;
}

const Observation* Evidence::FindTimed(std::string_view variant) const {
  const Observation* found = Find(observations, variant);
  return found != nullptr && found->timed() ? found : nullptr;
}

double Evidence::LaunchOverhead() const {
  // The least, since a busy host only ever adds to it.
  std::vector<double> gaps = AsWritten().wall_seconds;
  std::ranges::transform(gaps, AsWritten().seconds, gaps.begin(), std::minus());
  return std::ranges::min(gaps);
}

bool Evidence::IsLaunchBound() const {
  return LaunchOverhead() > AsWritten().Typical() / AsWritten().fields.Number(fact::kLaunches).value_or(1);
}

bool Evidence::IsNegligible() const { return LaunchOverhead() > AsWritten().Typical(); }

Evidence GatherEvidence(const RunRound& run) {
  Evidence evidence = MeasureAsWritten(run);
  if (!evidence.AsWritten().timed()) return evidence;

  const Stopwatch screening;
  Measure(experiment::kAsWritten,
          fmt::format("{}[a-z]+|{}|{}", experiment::kGroupsPrefix, experiment::kSingleConstants,
                      experiment::kRelaxedMath),
          1, run, evidence);
  if (!evidence.AsWritten().timed()) return evidence;

  const int repetitions = screening.Seconds() > kLongRoundSeconds ? kFewestRepetitions : kRepetitions;
  std::vector<std::string> candidates = Candidates(evidence);
  if (evidence.IsLaunchBound()) candidates.emplace_back(experiment::kBatched);
  if (!candidates.empty()) Measure(experiment::kAsWritten, Join(candidates, "|"), repetitions, run, evidence);
  if (!evidence.AsWritten().timed()) return evidence;

  Measure(experiment::kColdUse, experiment::kCachedUse, evidence.IsNegligible() ? kFewestRepetitions : 1, run,
          evidence);
  return evidence;
}

}  // namespace clgauge
