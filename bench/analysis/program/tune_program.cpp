#include "analysis/program/tune_program.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <iterator>
#include <set>
#include <span>
#include <utility>

#include "analysis/program/time_sharing.h"
#include "profile/substitution.h"
#include "support/interrupt.h"
#include "support/stopwatch.h"
#include "support/text.h"

namespace clgauge::analysis {
namespace {

using Status = KernelOutcome::Status;
using profile::Profile;
using profile::Substitution;

constexpr double kShareOfPairs = 0.2;  // of the budget
constexpr std::size_t kMostPairsOfRuns = 3;
constexpr std::size_t kMostPairsAfterDropping = 2;
static_assert(kMostRuns == 3 + 2 * (kMostPairsOfRuns + kMostPairsAfterDropping));
constexpr double kShareOfTwins = 0.08;  // of the budget, to build them and to check them
constexpr double kLeastSearchShare = 0.5;
constexpr double kShortestSearch = 4;  // seconds

CapturedUse UseOf(const profile::CapturedKernel& kernel) {
  CapturedUse use{
      .varied = kernel.varied,
      .changes_nothing = std::ranges::none_of(kernel.launches, &profile::DescribedLaunch::changes_memory)};
  for (const profile::DescribedLaunch& launch : std::span(kernel.launches).subspan(1))
    use.other_launches.push_back(ReadDescription(launch.description));
  return use;
}

profile::KernelTotal TotalOf(const Profile& profile, const std::string& name) {
  profile::KernelTotal total;
  for (const profile::KernelTotal& kernel : profile.kernels) {
    if (kernel.name != name) continue;
    total.launches += kernel.launches;
    total.tuned += kernel.tuned;
    total.seconds += kernel.seconds;
  }
  return total;
}

struct PairOfRuns {
  Profile original;
  Profile tuned;

  // A run that is stopped gets further with faster kernels, so times count for the original's launches.
  Gain OfKernel(const std::string& name) const {
    const profile::KernelTotal before = TotalOf(original, name);
    const profile::KernelTotal after = TotalOf(tuned, name);
    if (before.seconds <= 0 || after.seconds <= 0) return {1e-9, 1e-9};
    return {before.seconds,
            after.seconds * static_cast<double>(before.launches) / static_cast<double>(after.launches)};
  }

  Gain OfKernels() const {
    Gain all;
    std::set<std::string> seen;
    for (const profile::KernelTotal& kernel : original.kernels) {
      if (!seen.insert(kernel.name).second) continue;
      const Gain one = OfKernel(kernel.name);
      all.before_seconds += one.before_seconds;
      all.after_seconds += one.after_seconds;
    }
    return all;
  }

  Gain OfRun() const { return {original.wall_seconds, tuned.wall_seconds}; }
};

// Of an even number, the lower.
Gain MedianGain(const std::vector<PairOfRuns>& pairs, const std::function<Gain(const PairOfRuns&)>& gain_of) {
  std::vector<Gain> gains(pairs.size());
  std::ranges::transform(pairs, gains.begin(), gain_of);
  std::ranges::sort(gains, {}, &Gain::Ratio);
  return gains.at((gains.size() - 1) / 2);
}

class ProgramTuner {
 public:
  ProgramTuner(const profile::Invocation& program, const std::vector<std::string>& only,
               const TuneSettings& settings)
      : program_(program), settings_(settings), costly_(program, only, settings.progress) {
    tuning_.profile = costly_.profile();
    tuning_.is_stopped = program.stop_after_seconds <= tuning_.profile.wall_seconds;
    for (const CostlyKernel& kernel : costly_.kernels()) {
      KernelOutcome& outcome = tuning_.kernels.emplace_back(KernelOutcome{kernel});
      outcome.launches = TotalOf(tuning_.profile, kernel.captured.name).launches;
      if (kernel.captured.launches.empty()) outcome.status = Status::kNotCaptured;
    }
  }

  ProgramTuning Run() && {
    TuneKernels();
    if (!tuning_.Contracts().empty()) CheckInProgram();
    if (!tuning_.Contracts().empty()) TimeInProgram();
    return std::move(tuning_);
  }

 private:
  std::size_t PlannedPairs() const {
    const auto affordable =
        static_cast<std::size_t>(kShareOfPairs * settings_.budget_seconds / (2 * costly_.run_seconds()));
    return std::clamp<std::size_t>(affordable, 1, kMostPairsOfRuns);
  }

  double SearchSeconds() const {
    const double budget = settings_.budget_seconds;
    const double proof =
        kShareOfTwins * budget + static_cast<double>(1 + 2 * PlannedPairs()) * costly_.run_seconds();
    const double left = budget - clock_.Seconds() - proof;
    // Where the runs alone would outlast the budget, that is the search's.
    return left <= 0 ? budget : std::max(left, kLeastSearchShare * budget);
  }

  void TuneKernels() {
    std::atomic<bool> was_interrupted = false;
    ShareTime(costly_.kernels(), {settings_.worker, SearchSeconds(), settings_.progress}, kShortestSearch,
              [&](std::size_t index, const Allowance& allowance) {
                if (TuneKernel(allowance, tuning_.kernels[index]) == Tuning::Ending::kInterrupted)
                  was_interrupted = true;
                return !was_interrupted;
              });
    tuning_.was_interrupted = was_interrupted;
    if (was_interrupted) ResumeAfterInterrupt();
    for (const KernelOutcome& kernel : tuning_.kernels) {
      if (kernel.tuning) std::ranges::copy(kernel.tuning->warnings, std::back_inserter(tuning_.warnings));
    }
  }

  Tuning::Ending TuneKernel(const Allowance& allowance, KernelOutcome& kernel) const try {
    const profile::CapturedKernel& captured = kernel.captured;
    if (!captured.device) throw Error("clgauge does not see its device");
    if (!captured.identity) throw Error("it is not known which files its source includes");
    Tuning& tuning = kernel.tuning.emplace(
        Tune(ReadDescription(captured.launches.front().description), {.worker = allowance.worker,
                                                                      .budget_seconds = allowance.seconds,
                                                                      .sharers = allowance.sharers,
                                                                      .knobs_only = settings_.knobs_only,
                                                                      .granted = settings_.granted,
                                                                      .captured = UseOf(captured),
                                                                      .progress = allowance.progress}));
    if (!tuning.left_alone.empty()) throw Error("{}", tuning.left_alone.begin()->second);
    kernel.status = tuning.contracts.empty() ? Status::kNoGain : Status::kTuned;
    for (contract::Contract& contract : tuning.contracts) {
      contract.identity = *captured.identity;
      contract.binaries = captured.binaries;
      for (const profile::DescribedLaunch& launch : captured.launches)
        contract.proven_group =
            std::max(contract.proven_group, launch.local.empty() ? 0 : Volume(launch.local));
    }
    return tuning.ending;
  } catch (const Error& error) {
    kernel.status = Status::kLeftAlone;
    kernel.detail = OneLine(error.what());
    return kernel.tuning ? kernel.tuning->ending : Tuning::Ending::kConverged;
  } catch (const Interrupted&) {
    return Tuning::Ending::kInterrupted;
  }

  // The program gets the originals' results, so a wrong kernel leaves none of its files wrong.
  void CheckInProgram() {
    settings_.progress("comparing the tuned kernels with the originals in the program");
    Substitution substitution(tuning_.Contracts(), Substitution::Mode::kCheck);
    try {
      RunProfiled(program_, substitution.environment());
    } catch (const FailsAsWritten& failure) {
      return DropAll(Status::kUnchecked, failure);
    }
    const std::vector<profile::KernelUsage> usages = substitution.Finish();
    auto usage = usages.begin();
    for (KernelOutcome& kernel : tuning_.kernels) {
      if (kernel.is_tuned()) Judge(*usage++, kernel);
    }
  }

  static void Judge(const profile::KernelUsage& usage, KernelOutcome& kernel) {
    const auto drop = [&](Status status, const std::string& detail) {
      kernel.status = status;
      kernel.detail = detail;
    };
    if (!usage.variation.empty()) return drop(Status::kVaries, usage.variation);
    if (!usage.difference.empty()) return drop(Status::kDiffers, usage.difference);
    if (usage.checked == 0 || usage.unchecked > 0) drop(Status::kUnchecked, usage.build_failure);
  }

  void DropAll(Status status, const Error& failure) {
    for (KernelOutcome& kernel : tuning_.kernels) {
      if (!kernel.is_tuned()) continue;
      kernel.status = status;
      kernel.detail = OneLine(failure.what());
    }
  }

  // The sides take turns to go first.
  std::vector<PairOfRuns> RunPairs(std::size_t count) {
    const Substitution substitution(tuning_.Contracts(), Substitution::Mode::kUse);
    std::vector<PairOfRuns> pairs;
    try {
      while (pairs.size() < count) {
        settings_.progress(fmt::format("timing whole runs: pair {} of {}", pairs.size() + 1, count));
        PairOfRuns pair;
        const bool is_tuned_first = pairs.size() % 2 == 1;
        if (is_tuned_first) pair.tuned = RunProfiled(program_, substitution.environment());
        pair.original = RunProfiled(program_);
        if (!is_tuned_first) pair.tuned = RunProfiled(program_, substitution.environment());
        pairs.push_back(std::move(pair));
      }
    } catch (const Interrupted&) {
      if (pairs.empty()) throw;
      ResumeAfterInterrupt();
      tuning_.was_interrupted = true;
    }
    return pairs;
  }

  // Returns whether all stay.
  bool DropThoseNoFaster(const std::vector<PairOfRuns>& pairs) {
    bool keeps_all = true;
    for (KernelOutcome& kernel : tuning_.kernels) {
      if (!kernel.is_tuned()) continue;
      const std::string& name = kernel.captured.name;
      const double speedup =
          MedianGain(pairs, [&](const PairOfRuns& pair) { return pair.OfKernel(name); }).Ratio();
      const profile::KernelTotal total = TotalOf(pairs.back().tuned, name);
      if (speedup >= kSmallestGain && total.tuned > 0) {
        kernel.speedup = speedup;
        kernel.launches = total.launches;
        kernel.launches_tuned = total.tuned;
      } else {
        kernel.status = Status::kNoFaster;
        keeps_all = false;
      }
    }
    return keeps_all;
  }

  // The figures of the whole must be those of the kernels that stay.
  void TimeInProgram() try {
    std::vector<PairOfRuns> pairs = RunPairs(tuning_.was_interrupted ? 1 : PlannedPairs());
    if (!DropThoseNoFaster(pairs)) {
      if (tuning_.Contracts().empty()) return;
      pairs = RunPairs(std::min(pairs.size(), kMostPairsAfterDropping));
    }
    tuning_.of_kernels = MedianGain(pairs, &PairOfRuns::OfKernels);
    if (!tuning_.is_stopped) tuning_.of_run = MedianGain(pairs, &PairOfRuns::OfRun);
    tuning_.pairs = pairs.size();
    tuning_.profile = pairs.back().tuned;
  } catch (const FailsAsWritten& failure) {
    DropAll(Status::kDiffers, failure);
  }

  const Stopwatch clock_;
  const profile::Invocation& program_;
  const TuneSettings& settings_;
  const CostlyKernels costly_;
  ProgramTuning tuning_;
};

}  // namespace

std::vector<contract::Contract> ProgramTuning::Contracts() const {
  std::vector<contract::Contract> contracts;
  for (const KernelOutcome& kernel : kernels) {
    if (kernel.is_tuned()) contracts.push_back(kernel.tuning.value().contracts.front());
  }
  return contracts;
}

ProgramTuning TuneProgram(const profile::Invocation& program, const std::vector<std::string>& only,
                          const TuneSettings& settings) {
  return ProgramTuner(program, only, settings).Run();
}

}  // namespace clgauge::analysis
