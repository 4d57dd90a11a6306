#include "analysis/experiments/trials.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "stats/paired.h"
#include "support/stopwatch.h"

namespace clgauge::analysis {
namespace {

constexpr std::size_t kPairs = 9;
constexpr double kLongRunSeconds = 0.05;  // such a workload gets the fewest pairs
constexpr double kHopeless = 2;           // so much slower in one try, an experiment gets no pairs
constexpr std::size_t kRivals = 2;        // of one kind that are confirmed, if they are close
constexpr double kClose = 1.1;
// Of one kind. Only one that has shown a gain gets more than the fewest.
constexpr std::size_t kFewestTries = 2;
constexpr std::size_t kMostTries = 4;
// A longer wait is for other programs on the device, and must not hide a gain.
constexpr double kLongestLaunchOverhead = 50e-6;

constexpr double kLeastForPairs = 0.2;  // of the budget
constexpr double kMostForPairs = 0.5;

// The experiments of one cause among which only the best matters.
using Kind = std::tuple<const Cause*, std::string, Effect, std::string>;
Kind KindOf(const Trial& trial) {
  const Experiment& experiment = trial.experiment;
  return {trial.cause, experiment.kernel, experiment.effect,
          experiment.choice.empty() ? experiment.name : experiment.choice};
}

struct Alternatives {
  std::deque<Trial*> waiting;  // the best guess first
  double best_ratio = 0;
};

std::vector<Alternatives> AlternativesIn(std::vector<Trial>& trials) {
  std::vector<Alternatives> all;
  std::map<Kind, std::size_t> places;
  for (Trial& trial : trials) {
    const auto [place, is_new] = places.try_emplace(KindOf(trial), all.size());
    if (is_new) all.emplace_back();
    all[place->second].waiting.push_back(&trial);
  }
  return all;
}

// As if it had done the work once.
Gain PerUse(const Gain& gain, const Trial& trial) {
  const double work = trial.change->work;
  return {gain.before_seconds, gain.after_seconds / work, gain.least * work, gain.most * work};
}

void Fail(const RowError& error, Trial& trial) {
  trial.verdict = error.is_skip() ? Verdict::kNotTried : Verdict::kRejected;
  trial.message = error.message;
  trial.gain.reset();
}

bool Apply(const TrialSettings& settings, Trial& trial) try {
  trial.change = settings.apply(trial.experiment);
  return true;
} catch (const Unsupported& reason) {
  trial.message = reason.what();
  return false;
}

// Tries the first of them that applies.
void TryNext(const Repetition& typical, const TrialSettings& settings, Alternatives& alternatives) {
  while (!alternatives.waiting.empty()) {
    Trial& trial = *alternatives.waiting.front();
    alternatives.waiting.pop_front();
    settings.progress("trying " + trial.experiment.name);
    if (!Apply(settings, trial)) continue;
    const ValueOrError<Gain> screened = Screen(settings.sample, typical.seconds, trial.change->workload);
    if (const auto* error = std::get_if<RowError>(&screened)) return Fail(*error, trial);
    trial.verdict = Verdict::kTriedOnce;
    trial.gain = PerUse(std::get<Gain>(screened), trial);
    alternatives.best_ratio = std::max(alternatives.best_ratio, trial.gain->Ratio());
    return;
  }
}

void LeaveOut(Alternatives& alternatives, Verdict verdict, const std::string& message) {
  for (Trial* trial : std::exchange(alternatives.waiting, {})) {
    trial->verdict = verdict;
    trial->message = message;
  }
}

// In each round, every kind gets one more try. After the first, those that gained most go first.
void ScreenAll(const Repetition& typical, const TrialSettings& settings, double seconds,
               std::vector<Trial>& trials) {
  const Stopwatch watch;
  std::vector<Alternatives> all = AlternativesIn(trials);
  double last_try_seconds = 0;
  for (std::size_t round = 0; round <= kMostTries; ++round) {
    for (Alternatives& alternatives : all) {
      const double start = watch.Seconds();
      if (round >= (alternatives.best_ratio > kClose ? kMostTries : kFewestTries)) {
        LeaveOut(alternatives, Verdict::kNotTried, "left to `clgauge tune`");
      } else if (start + last_try_seconds / 2 > seconds) {
        LeaveOut(alternatives, Verdict::kNoTime, "the time ran out (--budget)");
      } else if (!alternatives.waiting.empty()) {
        TryNext(typical, settings, alternatives);
        last_try_seconds = watch.Seconds() - start;
      }
    }
    std::ranges::stable_sort(all, std::greater(), &Alternatives::best_ratio);
  }
}

std::vector<Trial*> Promising(std::vector<Trial>& trials) {
  std::vector<Trial*> faster;
  for (Trial& trial : trials) {
    if (trial.gain && trial.gain->Ratio() > kSmallestGain) faster.push_back(&trial);
  }
  std::ranges::stable_sort(faster, std::greater(), [](const Trial* trial) { return trial->gain->Ratio(); });
  std::map<Kind, std::vector<const Trial*>> best;
  std::vector<Trial*> promising;
  for (Trial* trial : faster) {
    std::vector<const Trial*>& rivals = best[KindOf(*trial)];
    const bool is_close = rivals.empty() || trial->gain->Ratio() * kClose > rivals.front()->gain->Ratio();
    if (rivals.size() == kRivals || !is_close) continue;
    rivals.push_back(trial);
    promising.push_back(trial);
  }
  return promising;
}

// Those of the causes that have shown no gain, unless they were far slower.
std::vector<Trial*> Doubtful(std::vector<Trial>& trials) {
  std::set<const Cause*> proven;
  for (const Trial& trial : trials) {
    if (trial.verdict == Verdict::kFaster) proven.insert(trial.cause);
  }
  std::vector<Trial*> doubtful;
  for (Trial& trial : trials) {
    if (trial.verdict == Verdict::kTriedOnce && !proven.contains(trial.cause) &&
        trial.gain->Ratio() * kHopeless > 1)
      doubtful.push_back(&trial);
  }
  return doubtful;
}

struct Pairing {
  double seconds = 0;             // for all of it
  double repetition_seconds = 0;  // at least
  std::size_t least_trials = 0;   // however short the time is
};

// Measures as many of the trials, from the first on, as there is time for.
void RunPairs(const Workload& as_written, const Repetition& typical, const TrialSettings& settings,
              const std::vector<Trial*>& trials, const Pairing& pairing) {
  constexpr double kRunsToVerify = 2;
  constexpr double kFewest = stats::kFewestPairs;
  const double overhead = typical.wall_seconds - typical.seconds;
  double round_seconds = std::max(pairing.repetition_seconds, typical.wall_seconds);
  std::vector<Workload> workloads;
  for (const Trial* trial : trials) {
    const double own =
        std::max(pairing.repetition_seconds, trial->gain->after_seconds * trial->change->work + overhead);
    if (workloads.size() >= pairing.least_trials &&
        (kFewest + kRunsToVerify) * (round_seconds + own) > pairing.seconds)
      break;
    round_seconds += own;
    workloads.push_back(trial->change->workload);
  }
  if (workloads.empty()) return;
  settings.progress(fmt::format("timing {} of the experiments in paired runs", workloads.size()));
  const double most = typical.wall_seconds > kLongRunSeconds ? kFewest : kPairs;
  const auto pairs =
      static_cast<std::size_t>(std::clamp(pairing.seconds / round_seconds - kRunsToVerify, 2., most));
  const std::vector<ValueOrError<Gain>> gains =
      Confirm(settings.sample, as_written, std::move(workloads),
              {.count = pairs, .seconds = pairing.repetition_seconds});
  for (std::size_t index = 0; index < gains.size(); ++index) Judge(gains[index], overhead, *trials[index]);
}

}  // namespace

void RunTrials(const Workload& as_written, const Measurement& measured, const TrialSettings& settings,
               std::vector<Trial>& trials) {
  constexpr double kRunsToConfirm = 12;
  const Stopwatch watch;
  const Repetition& typical = measured.Typical();
  const double budget = std::max(0., settings.budget_seconds);
  const double for_pairs =
      std::clamp(kRunsToConfirm * typical.wall_seconds, kLeastForPairs * budget, kMostForPairs * budget);
  ScreenAll(typical, settings, budget - for_pairs, trials);
  RunPairs(as_written, typical, settings, Promising(trials), {budget - watch.Seconds(), Rounds().seconds, 1});
  RunPairs(as_written, typical, settings, Doubtful(trials),
           {(budget - watch.Seconds()) / 2, kShortRepetition});
}

void Judge(const ValueOrError<Gain>& confirmed, double overhead_seconds, Trial& trial) {
  if (const auto* error = std::get_if<RowError>(&confirmed)) return Fail(*error, trial);
  trial.gain = PerUse(std::get<Gain>(confirmed), trial);
  // A kernel much shorter than its launch can get faster without the use that it is part of doing so.
  const double saved = trial.gain->before_seconds - trial.gain->after_seconds;
  const double use_seconds =
      trial.gain->before_seconds + std::clamp(overhead_seconds, 0., kLongestLaunchOverhead);
  const bool matters = saved > (kSmallestGain - 1) * use_seconds;
  trial.verdict = matters && trial.gain->IsCertain() ? Verdict::kFaster : Verdict::kWithinNoise;
}

}  // namespace clgauge::analysis
