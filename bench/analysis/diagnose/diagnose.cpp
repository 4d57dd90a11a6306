#include "analysis/diagnose/diagnose.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <utility>
#include <variant>

#include "analysis/causes/cause.h"
#include "analysis/diagnose/conclusions.h"
#include "analysis/experiments/watchdog_guard.h"
#include "support/stopwatch.h"

namespace clgauge::analysis {
namespace {

constexpr double kSmallestShare = 0.1;  // of the time, for a kernel to get experiments
constexpr std::size_t kFirstRepetitions = 3;
// Of the budget, what may have gone when the last experiment is tried. The rest confirms and measures cold
// starts.
constexpr double kScreeningShare = 0.5;

Load LoadOf(const KernelCounts& counts) {
  const source::Arithmetic arithmetic = counts.TotalArithmetic();
  Load load{.f32_flops = arithmetic.f16 + arithmetic.f32, .f64_flops = arithmetic.f64};
  for (const auto& [name, traffic] : counts.buffers) load.Add({traffic.read_bytes, traffic.written_bytes});
  return load;
}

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
    std::map<Effect, std::size_t> ranks;
    for (const Experiment& experiment : cause.experiments(subject)) {
      const auto is_same = [&](const Trial& planned) {
        return planned.experiment.name == experiment.name && planned.experiment.kernel == experiment.kernel;
      };
      if (std::ranges::none_of(trials, is_same))
        trials.push_back({&cause, experiment, ranks[experiment.effect]++});
    }
  }
}

std::vector<Subject> SubjectsOf(const Workload& workload, source::FrontEnd& front_end,
                                const Diagnosis& diagnosis) {
  std::vector<Subject> subjects;
  for (const auto& [time, load, resources] : diagnosis.kernels) {
    if (!subjects.empty() && time.seconds < kSmallestShare * diagnosis.seconds) break;
    subjects.push_back(
        {workload, diagnosis.device, time.kernel, front_end, load ? &diagnosis.counts : nullptr});
  }
  return subjects;
}

std::map<std::string, std::string> TextsOf(const Procedure& procedure) {
  std::map<std::string, std::string> texts = procedure.program.texts;
  for (const auto& [name, program] : procedure.other_programs)
    texts.insert(program.texts.begin(), program.texts.end());
  return texts;
}

// An access out of bounds can explain a crash or a wrong result, and counting holds it back.
bool IsWorthCounting(const std::optional<RowError>& error) {
  using Kind = RowError::Kind;
  return !error || error->kind == Kind::kCrash || error->kind == Kind::kWrongResult ||
         error->kind == Kind::kOther;
}

}  // namespace

Diagnosis Diagnose(Worker& worker, source::FrontEnd& front_end, Workload workload,
                   const DiagnoseSettings& settings) {
  const Stopwatch watch;
  Diagnosis diagnosis{.device = worker.device(),
                      .verified = !workload.problem.checks.empty(),
                      .texts = TextsOf(workload.procedure)};
  if (!diagnosis.verified && !workload.problem.original) workload.problem.original = workload.procedure;

  settings.progress("timing it as written");
  const Measurement measured = worker.Sample({workload}, {.count = kFirstRepetitions}).front();
  diagnosis.error = measured.error;
  if (IsWorthCounting(measured.error)) {
    settings.progress("counting");
    diagnosis.counts = Count(worker, front_end, workload);
  }
  if (measured.error) {
    Conclude(workload, {}, diagnosis);
    return diagnosis;
  }
  diagnosis.warnings = measured.remarks.warnings;
  diagnosis.seconds = measured.Typical().seconds;
  AddKernels(worker, workload, measured, diagnosis);
  if (diagnosis.load && settings.measures_ceilings) {
    settings.progress("measuring the device's ceilings");
    diagnosis.roofs = MeasureRoofs(worker, *diagnosis.load);
  }

  const std::vector<Subject> subjects = SubjectsOf(workload, front_end, diagnosis);
  for (const Subject& subject : subjects) PlanTrials(subject, diagnosis.trials);
  const Sampler sample = std::bind_front(&Worker::Sample, &worker);
  WatchdogGuard guard(diagnosis.device, sample, front_end, workload, measured);
  const TrialSettings trial_settings{
      .sample = sample,
      .apply =
          [&](const Experiment& experiment) {
            Change change = experiment.apply(workload);
            guard.RequireShort(change.workload);
            return change;
          },
      .progress = settings.progress,
      .budget_seconds = kScreeningShare * settings.budget_seconds - watch.Seconds()};
  RunTrials(workload, measured, trial_settings, diagnosis.trials);
  diagnosis.overheads = MeasureOverheads(workload, measured, trial_settings, diagnosis.trials);

  Conclude(workload, subjects, diagnosis);
  std::ranges::move(worker.TakeWarnings(), std::back_inserter(diagnosis.warnings));
  return diagnosis;
}

}  // namespace clgauge::analysis
