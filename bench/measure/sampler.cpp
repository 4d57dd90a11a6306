#include "measure/sampler.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "execute/limits.h"
#include "execute/turns.h"
#include "measure/ceilings.h"
#include "measure/forecast.h"
#include "measure/summary.h"
#include "support/stopwatch.h"
#include "support/text.h"

namespace clgauge {
namespace {

std::optional<LaunchFacts> LaunchFactsOf(const DeviceContext& context, const Method& method) {
  if (!method.UsesProgram()) return std::nullopt;
  opencl::Source source = context.SourceOf(method.program);
  for (const auto& [name, program] : method.other_programs) source.text += context.SourceOf(program).Hash();
  LaunchFacts facts{.source_hash = source.Hash(), .build_options = Trim(method.program.options)};
  for (const Launch* launch : method.Launches()) {
    if (!facts.global.empty() && Volume(launch->global) <= Volume(facts.global)) continue;
    facts.global = launch->global;
    facts.local = launch->local;
  }
  return facts;
}

}  // namespace

Measurand MeasurandOf(const PlannedRow& row) {
  return {.problem = row.ProblemName(),
          .describe = [row](const Device& device) { return row.Describe(device); },
          .suite_row = row};
}

std::shared_ptr<Instance> SamplingContext::InstanceFor(const std::string& name, const Problem& problem,
                                                       bool is_aside) {
  std::shared_ptr<Instance> instance = instances_[name].lock();
  if (!is_aside) last_instance_ = instance;  // which frees another before this one is filled
  if (!instance) instances_[name] = instance = std::make_shared<Instance>(problem);
  if (!is_aside) last_instance_ = instance;
  std::erase_if(instances_, [](const auto& entry) { return entry.second.expired(); });
  return instance;
}

Sampler::Sampler(SamplingContext& context, const Measurand& measurand)
    : context_(context), is_of_suite_(measurand.suite_row.has_value()) {
  // Only a built kernel shows how large its groups may be, so a family is asked again with that limit.
  for (Device device = context.device_context.device();;) {
    try {
      Prepare(measurand, device);
      return;
    } catch (const GroupTooLarge& refusal) {
      if (!is_of_suite_ || refusal.limit() >= device.max_group_size) throw;
      device.max_group_size = refusal.limit();
    }
  }
}

void Sampler::Prepare(const Measurand& measurand, const Device& device) {
  prepared_.reset();
  case_ = measurand.describe(device);
  const Method& method = case_.method;
  memory_share_ = RequireFit(case_, device);
  if (needs_much_memory()) context_.make_room();
  if (is_of_suite_) {
    RequireShortEnough(context_.device_context, *measurand.suite_row, device, method.IsOnHost(),
                       context_.timeout_seconds);
  }
  context_.on_progress();
  if (method.TakesNewProcess()) {
    const std::string use = measurand.problem + context_.device_context.SourceOf(method.program).Hash();
    cold_starts_.emplace(measurand.start_cold, method.origin, device.max_group_size,
                         context_.driver_caches[use]);
    return;
  }
  instance_ = context_.InstanceFor(measurand.problem, case_.problem, measurand.is_aside);
  prepared_.emplace(context_.device_context, case_, *instance_);
  const Stopwatch stopwatch;
  first_run_ = RunOnce();
  first_run_elapsed_ = stopwatch.Seconds();
  verdict_ = prepared_->Verify();
  Poison();
  trusts_events_ = first_run_->device_seconds && context_.clock.TrustsEvents();
}

Timing Sampler::RunOnce() {
  context_.on_progress();
  if (cold_starts_) return cold_starts_->Run();
  if (!context_.flusher) return prepared_->Run();
  return prepared_->Run(
      [this] { case_.method.IsOnHost() ? context_.flusher->FlushHost() : context_.flusher->FlushDevice(); });
}

double Sampler::SecondsOf(const Timing& timing) const {
  return std::max(trusts_events_ ? *timing.device_seconds : timing.wall_seconds, kShortestSeconds);
}

double Sampler::Iterate() {
  constexpr std::size_t kMostKept = 1 << 20;  // more would tell nothing new
  const Timing timing = RunOnce();
  if (++iteration_count_ <= kMostKept) iterations_.push_back(timing);
  return SecondsOf(timing);
}

Repetition Sampler::Summarized(const std::vector<Timing>& iterations) const {
  Repetition repetition = Summarize(iterations, trusts_events_);
  if (!case_.method.IsOnHost() && !context_.device_context.device().is_cpu()) repetition.busy_cores.reset();
  return repetition;
}

Repetition Sampler::EndRepetition() {
  Repetition repetition = Summarized(std::exchange(iterations_, {}));
  repetition.iterations = std::exchange(iteration_count_, 0);
  return repetition;
}

Repetition Sampler::RepeatFor(double seconds) {
  const std::scoped_lock turn(
      context_.device_context.turns());  // for all of it, so that the caches stay warm
  const Stopwatch stopwatch;
  do {
    Iterate();
  } while (stopwatch.Seconds() < seconds);
  return EndRepetition();
}

std::optional<Repetition> Sampler::RunIfLongerThan(double seconds) {
  if (!first_run_ || SecondsOf(*first_run_) <= seconds) return std::nullopt;
  // A driver may compile a kernel at its first launch, and only a lone launch's event leaves that out.
  const bool may_include_compiling = !trusts_events_ || case_.method.steps.size() > 1;
  // The suite's rows show their wall time too.
  const bool runs_again = is_of_suite_ ? !FirstRunIsTypical() : may_include_compiling;
  const Timing run = runs_again ? RunOnce() : *first_run_;
  if (runs_again && is_of_suite_) {
    verdict_ = prepared_->Verify();
    Poison();
  }
  return SecondsOf(run) > seconds ? std::optional(Summarized({run})) : std::nullopt;
}

void Sampler::WarmUp(double seconds) {
  for (const Stopwatch stopwatch; stopwatch.Seconds() < seconds;) RunOnce();
}

// A driver may compile a kernel at its first launch. A lone launch's event leaves that out, and so shows it.
bool Sampler::FirstRunIsTypical() const {
  constexpr double kMostUntimed = 0.05;
  if (!first_run_ || case_.method.steps.size() > 1) return false;
  return case_.method.IsOnHost() ||
         (trusts_events_ && SecondsOf(*first_run_) > (1 - kMostUntimed) * first_run_->wall_seconds);
}

// The least of a few, since interruptions only add to it.
double Sampler::Pace() {
  constexpr double kTrialSeconds = 0.002;
  double pace = first_run_elapsed_;
  if (FirstRunIsTypical() && pace > kTrialSeconds) return pace;
  for (const Stopwatch all_tries; all_tries.Seconds() < kTrialSeconds;) {
    const Stopwatch stopwatch;
    RunOnce();
    pace = std::min(pace, stopwatch.Seconds());
  }
  return std::max(pace, kShortestSeconds);
}

// The largest of a few, since compiling and interruptions only make it smaller.
double Sampler::TimedShare() {
  constexpr int kMostTries = 8;
  constexpr double kMostSeconds = 0.1;
  constexpr double kLargeShare = 0.5;
  double share = first_run_ ? SecondsOf(*first_run_) / first_run_elapsed_ : 0;
  const Stopwatch all_tries;
  for (int i = 0; i < kMostTries && share < kLargeShare && all_tries.Seconds() < kMostSeconds; ++i) {
    const Stopwatch stopwatch;
    const double timed = SecondsOf(RunOnce());
    share = std::max(share, timed / stopwatch.Seconds());
  }
  return share;
}

void Sampler::Poison() {
  // A family's results are known to differ from the first poison. A user's may be anything.
  if (prepared_) prepared_->Poison(kPoisons[is_of_suite_ ? 0 : 1]);
}

std::vector<Demand> Sampler::Demands() const {
  return DemandsOf(case_, context_.device_context.device(), context_.flusher.has_value());
}

Measurement Sampler::Describe() const {
  Measurement measurement{.work = case_.problem.work,
                          .verified = verdict_.is_checked,
                          .demands = Demands(),
                          .launch = LaunchFactsOf(context_.device_context, case_.method),
                          .remarks = verdict_.remarks};
  measurement.remarks.Add({.label = case_.method.label});
  if (is_of_suite_ && prepared_ && case_.method.UsesProgram()) {
    measurement.launch_seconds =
        static_cast<double>(case_.method.steps.size()) * context_.clock.LaunchSeconds();
  }
  return measurement;
}

Measurement Sampler::Finish() {
  context_.on_progress();
  verdict_ = prepared_ ? prepared_->Verify() : cold_starts_->verdict();
  Measurement measurement = Describe();
  measurement.kernels = TimeEachKernel();
  return measurement;
}

// In iterations of their own, since an event on every launch would slow the whole.
std::vector<KernelTime> Sampler::TimeEachKernel() {
  constexpr double kSeconds = 0.02;
  std::set<std::string> kernels;
  for (const Launch* launch : case_.method.Launches()) {
    if (launch->timed) kernels.insert(launch->kernel);
  }
  if (is_of_suite_ || !prepared_ || kernels.size() < 2 || case_.method.batch > 1) return {};
  const bool trusts_events = context_.clock.TrustsEvents();
  std::vector<std::vector<StepTiming>> iterations;
  for (const Stopwatch stopwatch; iterations.empty() || stopwatch.Seconds() < kSeconds;) {
    iterations.push_back(prepared_->RunOneByOne());
  }
  return SummarizeKernels(iterations, trusts_events);
}

}  // namespace clgauge
