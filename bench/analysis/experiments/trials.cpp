#include "analysis/experiments/trials.h"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "stats/paired.h"
#include "support/stopwatch.h"

namespace clgauge::analysis {
namespace {

constexpr std::size_t kPairs = 9;
constexpr double kLongRunSeconds = 0.05;  // such a workload gets the fewest pairs
constexpr double kHopeless = 2;           // so much slower in its first run, an experiment gets no second
constexpr std::size_t kRivals = 2;        // of one kind that are confirmed, if they are close
constexpr double kClose = 1.1;
// Of one kind. Only one that has shown a gain gets more than the fewest.
constexpr std::size_t kFewestTries = 2;
constexpr std::size_t kMostTries = 4;
// A longer wait is for other programs on the device, and must not hide a gain.
constexpr double kLongestLaunchOverhead = 50e-6;

// The experiments among which only the best matters.
using Kind = std::tuple<const Cause*, std::string, Effect>;
Kind KindOf(const Trial& trial) { return {trial.cause, trial.experiment.kernel, trial.experiment.effect}; }

struct Tally {
  std::size_t tries = 0;
  double best_ratio = 0;
};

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

void Screen(const Measurement& measured, const TrialSettings& settings, std::vector<Trial>& trials) {
  std::vector<Trial*> queue;
  queue.reserve(trials.size());
  for (Trial& trial : trials) queue.push_back(&trial);
  std::ranges::stable_sort(queue, {}, &Trial::rank);

  const Stopwatch watch;
  const Repetition& typical = measured.Typical();
  std::map<Kind, Tally> tallies;
  for (std::size_t index = 0; index < queue.size(); ++index) {
    Trial& trial = *queue[index];
    Tally& tally = tallies[KindOf(trial)];
    if (tally.tries >= (tally.best_ratio > kClose ? kMostTries : kFewestTries)) {
      trial.message = "left to `clgauge tune`";
      continue;
    }
    if (tally.tries > 0 && watch.Seconds() > settings.budget_seconds) {
      trial.message = "the time ran out (--budget)";
      continue;
    }
    settings.progress(fmt::format("experiment {} of {}: {}", index + 1, queue.size(), trial.experiment.name));
    if (!Apply(settings, trial)) continue;
    const Measurement once =
        settings.sample({trial.change->workload}, {.give_up_seconds = kHopeless * typical.wall_seconds})
            .front();
    ++tally.tries;
    if (once.error) {
      Fail(*once.error, trial);
      continue;
    }
    trial.verdict = Verdict::kTriedOnce;
    trial.gain = Gain{typical.seconds, once.Typical().seconds};
    tally.best_ratio = std::max(tally.best_ratio, trial.gain->Ratio());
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

}  // namespace

void RunTrials(const Workload& as_written, const Measurement& measured, const TrialSettings& settings,
               std::vector<Trial>& trials) {
  Screen(measured, settings, trials);
  const std::vector<Trial*> promising = Promising(trials);
  if (promising.empty()) return;

  settings.progress(fmt::format("confirming {} of the experiments in paired runs", promising.size()));
  std::vector<Workload> workloads{as_written};
  for (const Trial* trial : promising) workloads.push_back(trial->change->workload);
  const bool is_long = measured.Typical().wall_seconds > kLongRunSeconds;
  const std::vector<Measurement> fresh =
      settings.sample(workloads, {.count = is_long ? stats::kFewestPairs : kPairs});
  for (std::size_t index = 0; index < promising.size(); ++index) {
    Judge(fresh.front(), fresh[index + 1], &Repetition::seconds, *promising[index]);
  }
}

void Judge(const Measurement& before, const Measurement& after, double Repetition::*clock, Trial& trial) {
  if (after.error) return Fail(*after.error, trial);
  if (before.error)
    return Fail({.message = "the kernel as written failed beside it: " + before.error->message}, trial);
  trial.gain = PairedGain(TimesOf(before, clock), TimesOf(after, clock));
  // A kernel much shorter than its launch can get faster without the use that it is part of doing so.
  const double saved = trial.gain->before_seconds - trial.gain->after_seconds;
  const double use_seconds = std::min(std::ranges::min(TimesOf(before, &Repetition::wall_seconds)),
                                      trial.gain->before_seconds + kLongestLaunchOverhead);
  const bool matters = saved > (kSmallestGain - 1) * use_seconds;
  trial.verdict = matters && trial.gain->IsCertain() ? Verdict::kFaster : Verdict::kWithinNoise;
}

}  // namespace clgauge::analysis
