#include "analysis/diagnose/overheads.h"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "analysis/experiments/launches.h"
#include "support/stopwatch.h"

namespace clgauge::analysis {
namespace {

constexpr std::size_t kMostBatchedLaunches = 4096;
constexpr std::size_t kBatchPairs = 9;

// The least, since a busy host only ever adds to it.
double LaunchOverhead(const Measurement& measured) {
  double least = std::numeric_limits<double>::infinity();
  for (const Repetition& one : measured.repetitions) least = std::min(least, one.wall_seconds - one.seconds);
  return least;
}

Trial TryBatch(const Workload& as_written, const TakeSamples& sample) {
  Trial trial{.experiment = {.name = "batched"}};
  const std::vector<const Launch*> launches = LaunchesOf(as_written);
  if (launches.size() != as_written.procedure.steps.size() ||
      !std::ranges::all_of(launches, &Launch::timed)) {
    trial.message = "other steps come between the timed launches";
  } else if (launches.size() * kBatchSize > kMostBatchedLaunches) {
    trial.message = "it is a batch already";
  } else {
    Workload single = as_written;
    single.scope = Scope::kStepsByWall;
    trial.change = Changed{{fmt::format("{} uses for each wait", kBatchSize)}, single};
    trial.change->workload.batch = kBatchSize;
    Judge(Confirm(sample, single, {trial.change->workload}, {.count = kBatchPairs}, &Repetition::wall_seconds)
              .front(),
          0, trial);
  }
  return trial;
}

// Each takes a process, so it is measured once. `against` is what the table of experiments compares it with.
std::optional<WholeUse> TryWholeUse(Trial trial, Origin origin, const std::optional<WholeUse>& against,
                                    const TrialSettings& settings, std::vector<Trial>& trials) {
  settings.progress(trial.change->summary);
  Workload& workload = trial.change->workload;
  workload.scope = Scope::kWholeUse;
  workload.origin = origin;
  const Measurement measured = settings.sample({workload}, {.seconds = 0}).front();
  std::optional<WholeUse> use;
  if (measured.error) {
    Judge(*measured.error, 0, trial);
  } else {
    PhaseSeconds phases = measured.Typical().phases;
    use = {measured.Typical().seconds, phases[Phase::kBuild],
           phases[Phase::kUpload] + phases[Phase::kDownload]};
    trial.verdict = Verdict::kTriedOnce;
    trial.gain = against ? Gain{against->build_seconds, use->build_seconds} : Gain{0, use->seconds};
  }
  trials.push_back(std::move(trial));
  return use;
}

}  // namespace

Overheads MeasureOverheads(const Workload& as_written, const Measurement& measured,
                           const TrialSettings& settings, std::vector<Trial>& trials) {
  const double seconds = measured.Typical().seconds;
  const auto launches = static_cast<double>(std::ranges::count_if(LaunchesOf(as_written), &Launch::timed));
  Overheads found{.launch_overhead_seconds = LaunchOverhead(measured)};
  found.is_launch_bound = found.launch_overhead_seconds > seconds / launches;
  found.is_negligible = found.launch_overhead_seconds > seconds;
  if (found.is_launch_bound) {
    settings.progress("launches in a batch");
    const Trial& batch = trials.emplace_back(TryBatch(as_written, settings.sample));
    if (batch.verdict == Verdict::kFaster) found.batch_gain = batch.gain->Ratio();
  }
  return found;
}

void MeasureWholeUses(const Workload& as_written, const Measurement& measured, const TrialSettings& settings,
                      Overheads& found, std::vector<Trial>& trials) {
  const Stopwatch watch;
  const double seconds = measured.Typical().seconds;
  const auto use = [&](const std::string& name, const std::string& summary, Origin origin,
                       const std::optional<WholeUse>& against) -> std::optional<WholeUse> {
    // A use from a cache needs an earlier process to fill that.
    const double needed = against ? 2 * found.first_use->seconds : 2 * seconds;
    if (watch.Seconds() + needed <= settings.budget_seconds) {
      return TryWholeUse({.experiment = {.name = name}, .change = Changed{{summary}, as_written}}, origin,
                         against, settings, trials);
    }
    trials.push_back({.experiment = {.name = name},
                      .verdict = Verdict::kNoTime,
                      .message = "the time ran out (--budget)"});
    return std::nullopt;
  };
  found.first_use = use("cold_use", "one cold use", Origin::kSource, {});
  if (!found.first_use || found.first_use->build_seconds <= seconds) return;
  found.second_use = use("second_use", "the build, in a second run", Origin::kDriverCache, found.first_use);
  if (!found.second_use && trials.back().verdict == Verdict::kNotTried) found.second_use = found.first_use;
  if (!found.second_use || found.second_use->build_seconds <= seconds) return;
  found.cached_use =
      use("cached_use", "the build, from a cached binary", Origin::kBinaryCache, found.second_use);
}

}  // namespace clgauge::analysis
