#include "analysis/diagnose/diagnose.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <span>
#include <utility>
#include <variant>

#include "analysis/causes/cause.h"
#include "analysis/diagnose/conclusions.h"
#include "analysis/experiments/watchdog_guard.h"
#include "support/joined.h"
#include "support/stopwatch.h"

namespace clgauge::analysis {
namespace {

constexpr double kSmallestShare = 0.1;  // of the time, for a kernel to get experiments
constexpr std::size_t kFirstRepetitions = 3;
constexpr double kSlowdownOfCounting = 40;
constexpr std::size_t kSparsestCount = 31;  // one work-group in so many
constexpr double kShortestTimeout = 5;      // seconds; a build can take so long

// Shares of the budget.
constexpr double kLongFirstRun = 0.03;
constexpr double kForCounting = 0.15;
constexpr double kMostForCounting = 0.5;
constexpr double kLeastForTrials = 0.4;
constexpr double kAfterTrials = 0.2;  // for the ceilings and the overheads

std::optional<Load> DeclaredLoad(const Work& work) {
  if (work.bytes == 0 && work.flops == 0) return std::nullopt;
  const bool is_f64 = work.precision == Precision::kF64;
  return Load{work.bytes / 2, work.bytes / 2, is_f64 ? 0 : work.flops, is_f64 ? work.flops : 0};
}

void AddKernels(Worker& worker, const Workload& workload, const Measurement& measured, Diagnosis& diagnosis) {
  Load total;
  for (const KernelTime& time : KernelTimesOf(workload, measured)) {
    KernelReport& report = diagnosis.kernels.emplace_back(KernelReport{.time = time});
    report.resources = ResourcesOf(worker, workload, time.kernel);
    if (const KernelCounts* counts = diagnosis.counts.Find(time.kernel)) report.load = LoadOf(*counts);
    total.Add(report.load.value_or(Load()));
  }
  const bool is_counted = std::ranges::all_of(
      diagnosis.kernels, [](const KernelReport& kernel) { return kernel.load.has_value(); });
  diagnosis.load = is_counted ? total : DeclaredLoad(workload.problem.work);

  std::size_t bytes = 0;
  for (const WorkloadBuffer& buffer : workload.problem.buffers) bytes += buffer.view ? 0 : buffer.bytes();
  const auto beyond_caches = static_cast<double>(BeyondCacheBytes(diagnosis.device));
  diagnosis.fits_in_cache =
      std::min(static_cast<double>(bytes), diagnosis.load.value_or(Load()).bytes()) < beyond_caches;
}

Roofs MeasureRoofs(Worker& worker, const Load& load) {
  const auto measure = [&](double amount, Resource resource) -> std::optional<double> {
    if (amount == 0) return std::nullopt;
    const ValueOrError<double> rate = worker.MeasureCeiling({Side::kDevice, resource});
    return std::holds_alternative<double>(rate) ? std::optional(std::get<double>(rate)) : std::nullopt;
  };
  return {measure(load.bytes(), load.MemoryResource()), measure(load.f32_flops, Resource::kF32),
          measure(load.f64_flops, Resource::kF64)};
}

// The experiments of every cause on one kernel, but for those on all kernels that are planned already.
void PlanTrials(const Subject& subject, std::vector<Trial>& trials) {
  for (const Cause& cause : Causes()) {
    for (const Experiment& experiment : Joined({cause.ExperimentsOn(subject), cause.combinations(subject)})) {
      const auto is_same = [&](const Trial& planned) {
        return planned.experiment.name == experiment.name && planned.experiment.kernel == experiment.kernel;
      };
      if (std::ranges::none_of(trials, is_same)) trials.push_back({&cause, experiment});
    }
  }
}

std::vector<Subject> SubjectsOf(const Workload& workload, source::FrontEnd& front_end,
                                const Diagnosis& diagnosis) {
  std::vector<Subject> subjects;
  for (const auto& [time, load, resources, limit] : diagnosis.kernels) {
    if (!subjects.empty() && time.seconds < kSmallestShare * diagnosis.seconds) break;
    subjects.push_back(
        {workload, diagnosis.device, time.kernel, front_end, load ? &diagnosis.counts : nullptr});
  }
  return subjects;
}

void AddFiles(const Program& program, Diagnosis& diagnosis) {
  diagnosis.texts.insert(program.texts.begin(), program.texts.end());
  for (const auto& [name, path] : program.paths) diagnosis.paths.emplace(name, PathToOpen(path));
}

// Odd, so that the groups that run do not lie in a few columns.
std::size_t StrideOfCounting(const Measurement& measured, double budget_seconds) {
  if (measured.error) return 1;
  const double stride = kSlowdownOfCounting * measured.Typical().seconds / (kForCounting * budget_seconds);
  return static_cast<std::size_t>(std::min<double>(stride, kSparsestCount)) | 1U;
}

void AddLimits(const TakeSamples& sample, std::size_t kernels, Diagnosis& diagnosis) {
  for (KernelReport& kernel : std::span(diagnosis.kernels).first(kernels)) {
    const KernelCounts* counts = diagnosis.counts.Find(kernel.time.kernel);
    if (counts == nullptr) continue;
    const Limit limit = NearestOf(MeasureFloors(sample, diagnosis.device, diagnosis.roofs, *counts,
                                                kernel.time.launches, diagnosis.fits_in_cache),
                                  kernel.time.seconds);
    if (limit.share > 0) kernel.limit = limit;
  }
}

// An access out of bounds can explain a crash or a wrong result, and counting holds it back.
bool IsWorthCounting(const std::optional<RowError>& error) {
  using Kind = RowError::Kind;
  return !error || error->kind == Kind::kCrash || error->kind == Kind::kWrongResult ||
         error->kind == Kind::kOther;
}

}  // namespace

std::string PathToOpen(const std::filesystem::path& file) {
  const std::filesystem::path relative = std::filesystem::proximate(file);
  return *relative.begin() == ".." ? std::filesystem::weakly_canonical(file) : relative;
}

Diagnosis Diagnose(Worker& worker, source::FrontEnd& front_end, Workload workload,
                   const DiagnoseSettings& settings) {
  const Stopwatch watch;
  const double budget = settings.budget_seconds;
  const auto left = [&] { return budget - watch.Seconds(); };
  const auto wait_at_most = [&](double seconds) {
    worker.SetTimeout(std::min(settings.timeout_seconds, std::max(kShortestTimeout, seconds)));
  };
  Diagnosis diagnosis{.device = worker.device(),
                      .verified = !workload.problem.checks.empty(),
                      .is_captured = settings.is_captured};
  AddFiles(workload.procedure.program, diagnosis);
  for (const auto& [name, program] : workload.procedure.other_programs) AddFiles(program, diagnosis);
  if (!diagnosis.verified && !workload.problem.original) workload.problem.original = workload.procedure;

  settings.progress("timing it as written");
  worker.SetTimeout(settings.timeout_seconds);
  const TakeSamples sample = std::bind_front(&Worker::Sample, &worker);
  const Measurement measured =
      MeasureKernels(sample, workload,
                     {.count = kFirstRepetitions, .give_up_seconds = std::max(0.1, kLongFirstRun * budget)});
  diagnosis.error = measured.error;
  if (IsWorthCounting(measured.error)) {
    settings.progress("counting");
    // For a short kernel the time goes to the build, which must not be cut off.
    if (!measured.error && kSlowdownOfCounting * measured.Typical().seconds > kShortestTimeout)
      wait_at_most(kMostForCounting * budget);
    diagnosis.counts = Count(worker, front_end, workload, StrideOfCounting(measured, budget));
  }
  if (measured.error) {
    Conclude(workload, {}, diagnosis);
    return diagnosis;
  }
  diagnosis.warnings = measured.remarks.warnings;
  diagnosis.seconds = measured.Typical().seconds;
  AddKernels(worker, workload, measured, diagnosis);
  const std::vector<Subject> subjects = SubjectsOf(workload, front_end, diagnosis);
  for (const Subject& subject : subjects) PlanTrials(subject, diagnosis.trials);
  WatchdogGuard guard(diagnosis.device, sample, front_end, workload, measured);
  TrialSettings trial_settings{
      .sample =
          [&](const std::vector<Workload>& workloads, const Rounds& rounds) {
            wait_at_most(std::max(left() / 2, 4 * measured.Typical().wall_seconds));
            return sample(workloads, rounds);
          },
      .apply =
          [&](const Experiment& experiment) {
            Changed change = settings.apply(experiment, workload);
            guard.RequireShort(change.workload);
            return change;
          },
      .progress = settings.progress,
      .budget_seconds = std::max(kLeastForTrials * budget, left() - kAfterTrials * budget)};
  RunTrials(workload, measured, trial_settings, diagnosis.trials);
  // A kernel without a cause needs its limit, even if that comes late. So does the figure of a launch's
  // copies.
  const auto is_faster = [](const Trial& trial) { return trial.verdict == Verdict::kFaster; };
  const auto is_of_copies = [&](const Trial& trial) { return is_faster(trial) && trial.change->work > 1; };
  const bool needs_limit = std::ranges::none_of(diagnosis.trials, is_faster) ||
                           std::ranges::any_of(diagnosis.trials, is_of_copies);
  if (diagnosis.load && settings.measures_ceilings && (left() > 0 || needs_limit)) {
    settings.progress("measuring the device's ceilings");
    worker.SetTimeout(settings.timeout_seconds);
    diagnosis.roofs = MeasureRoofs(worker, *diagnosis.load);
    AddLimits(sample, subjects.size(), diagnosis);
  }
  trial_settings.budget_seconds = left();
  diagnosis.overheads = MeasureOverheads(workload, measured, trial_settings, diagnosis.trials);
  if (!settings.is_captured)
    MeasureWholeUses(workload, measured, trial_settings, diagnosis.overheads, diagnosis.trials);

  Conclude(workload, subjects, diagnosis);
  std::ranges::move(worker.TakeWarnings(), std::back_inserter(diagnosis.warnings));
  return diagnosis;
}

}  // namespace clgauge::analysis
