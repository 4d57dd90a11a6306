#include "analysis/tune/tune.h"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "analysis/experiments/ablate.h"
#include "analysis/experiments/language.h"
#include "analysis/experiments/launches.h"
#include "analysis/experiments/patch.h"
#include "analysis/tune/builders.h"
#include "analysis/tune/captured_workload.h"
#include "analysis/tune/confirmation.h"
#include "analysis/tune/exploration.h"
#include "contract/text/words.h"
#include "counts/counts.h"
#include "source/client.h"
#include "support/interrupt.h"
#include "support/stopwatch.h"
#include "support/text.h"

namespace clgauge::analysis {
namespace {

constexpr double kLeastInexactGain = 1.1;
constexpr double kLeastBudgetToCount = 12;  // seconds
constexpr double kLeastShare = 0.03;        // of the time, for a kernel to be rewritten

class Tuner {
 public:
  Tuner(const Description& description, const TuneSettings& settings)
      : budget_(settings.budget_seconds),
        description_(description),
        settings_(settings),
        point_(description.AllPoints().front()),
        worker_(settings.worker),
        builders_(settings.worker, worker_.device(), settings.sharers),
        front_end_(WithDefaultLanguage(worker_)),
        space_([this](const Point& knobs) { return Resolve(knobs); }) {}

  Tuning Run() {
    MeasureOriginal();
    LayOutSpace();
    BeginAtOriginal();
    try {
      tuning_.ending = exploration_->Explore();
      exploration_->Prune();
      TryInexact();
    } catch (const Interrupted&) {
      ResumeAfterInterrupt();
      tuning_.ending = Tuning::Ending::kInterrupted;
    }
    builders_.Stop();
    ConfirmBest();
    return Report();
  }

 private:
  const Candidate& Best() const { return *exploration_->best().candidate; }

  Point PointAt(const Point& knobs) const {
    Point point = point_;
    for (const Sweep& knob : description_.Knobs()) {
      if (knobs.Has(knob.axis)) point = point.With(knob.axis, knobs.At(knob.axis));
    }
    return point;
  }

  Workload Resolve(const Point& knobs) {
    if (description_.Knobs().empty()) return tuning_.original;
    if (description_.BrokenRequirement(PointAt(knobs))) throw Unresolved();
    try {
      ValueOrError<Workload> resolved =
          worker_.Resolve(description_, PointAt(knobs), std::string(kFirstVariant));
      if (const auto* error = std::get_if<RowError>(&resolved)) throw Unresolved{*error};
      Workload workload = std::get<Workload>(std::move(resolved));
      workload.problem = tuning_.original.problem;
      return workload;
    } catch (const UsageError& error) {  // such as a size that is no whole number
      throw Unresolved{RowError{RowError::Kind::kUnsupported, error.what()}};
    }
  }

  void MeasureOriginal() {
    settings_.progress("measuring the kernel as written");
    const auto refuse = [&](const RowError& error) {
      if (error.is_skip() || error.kind == RowError::Kind::kBuildFailure) {
        throw UsageError("{} cannot run as written: {}", description_.name, error.message);
      }
      throw FailsAsWritten("{} fails as written: {}", description_.name, OneLine(error.message));
    };
    const auto resolve = [&](const Description& description) {
      ValueOrError<Workload> resolved =
          worker_.Resolve(description, description.AllPoints().front(), std::string(kFirstVariant));
      if (const auto* error = std::get_if<RowError>(&resolved)) refuse(*error);
      return std::get<Workload>(std::move(resolved));
    };
    Workload& original = tuning_.original = resolve(description_);
    if (settings_.captured) {
      for (const Description& other : settings_.captured->other_launches)
        AppendLaunches(resolve(other), original);
      original.problem.checks.clear();
      if (settings_.captured->changes_nothing) FillFloats("rand(0.5, 1)", original);
      PoisonOutputs(front_end_, original);
    }
    if (original.problem.checks.empty()) original.problem.original = original.procedure;
    const Stopwatch watch;
    measured_ =
        MeasureKernels(std::bind_front(&Worker::Sample, &worker_), original,
                       {.count = 3, .seconds = 0.005, .give_up_seconds = settings_.budget_seconds / 100});
    if (measured_.error) refuse(*measured_.error);
    budget_.NoteSetUp(watch.Seconds());
    tuning_.original_seconds = measured_.Typical().seconds;
    timer_.emplace(worker_, front_end_, original, measured_);
  }

  void LayOutSpace() {
    for (const Sweep& knob : description_.Knobs()) {
      const Param& param = *std::ranges::find(description_.params, knob.axis, &Param::name);
      std::vector<TuningAxis::Value> values;
      values.reserve(knob.values.size());
      for (const AxisValue& value : knob.values) values.push_back({param.TextOf(value), value});
      space_.AddKnob(knob.axis, std::move(values));
    }
    if (!settings_.knobs_only) {
      const std::vector<std::string> names = KernelsToTune();
      CountAndCheckBounds(names);
      for (const std::string& name : names) {
        const bool is_counted = counts_.Find(name) != nullptr;
        kernels_.push_back(
            {tuning_.original, worker_.device(), name, front_end_, is_counted ? &counts_ : nullptr});
      }
      space_.AddExperiments(kernels_, settings_.granted == contract::Permission::kPrecision);
    }
  }

  void BeginAtOriginal() {
    const auto resolving = [this](const Point& knobs) {
      return [&description = description_, at = PointAt(knobs)](Worker& builder) {
        builder.Resolve(description, at, std::string(kFirstVariant));
      };
    };
    exploration_.emplace(Exploration::Means{worker_, front_end_, *timer_, builders_, space_, budget_,
                                            settings_, tuning_.original, kernels_, resolving},
                         tuning_.original_seconds);
  }

  // The slowest first.
  std::vector<std::string> KernelsToTune() {
    std::vector<std::string> names;
    for (const KernelTime& kernel : KernelTimesOf(tuning_.original, measured_)) {
      if (kernel.seconds < kLeastShare * tuning_.original_seconds) continue;
      try {
        RequireReplaceable(front_end_, tuning_.original, kernel.kernel);
        names.push_back(kernel.kernel);
      } catch (const Unsupported& reason) {
        tuning_.left_alone[kernel.kernel] = reason.what();
      }
    }
    return names;
  }

  // Where counting all would take too long, some of the groups show the patterns, and the last one the
  // bounds.
  void CountAndCheckBounds(const std::vector<std::string>& kernels) {
    // Building the counters would eat a short budget, and a captured kernel is checked in its program anyway.
    if (kernels.empty() || (settings_.captured && settings_.budget_seconds < kLeastBudgetToCount)) return;
    settings_.progress("counting what the kernel does");
    if (settings_.captured)
      worker_.SetTimeout(std::min(settings_.worker.timeout_seconds, budget_.LongestWait(0)));
    Workload counted = tuning_.original;
    try {
      const std::size_t every = budget_.CountingStride(tuning_.original_seconds);
      for (const std::string& kernel : every > 1 ? kernels : std::vector<std::string>())
        counted = SomeGroups(front_end_, counted, kernel, every);
      counts_ = Count(worker_, front_end_, counted);
    } catch (const Unsupported& reason) {
      counts_.omissions.push_back({.reason = reason.what()});
    }
    if (!counts_.out_of_bounds.empty())
      tuning_.warnings.push_back(description_.name +
                                 " reads or writes out of bounds; `clgauge diagnose` shows where");
    for (const Omission& omission : counts_.omissions) {
      if (omission.line || settings_.captured) continue;
      tuning_.warnings.push_back(fmt::format("the bounds of {} were not checked: {}",
                                             omission.kernel.empty() ? description_.name : omission.kernel,
                                             OneLine(omission.reason)));
    }
  }

  void TryInexact() {
    if (settings_.granted != contract::Permission::kRounding) return;
    for (const TuningAxis::Value& value : InexactExperiments(kernels_)) {
      if (!exploration_->HasTimeFor(1)) return;
      try {
        const Changed change = value.experiment->apply(Best().workload);
        settings_.progress("trying " + change.summary);
        const ValueOrError<Gain> compared = timer_->Compare(Best().workload, exploration_->best().seconds,
                                                            change.workload, kLeastInexactGain);
        const auto* gain = std::get_if<Gain>(&compared);
        if (gain == nullptr || gain->Ratio() < kLeastInexactGain) continue;
        tuning_.inexact.push_back({value.cause, value.experiment->kernel, change.summary, "", gain->Ratio()});
      } catch (const Unsupported&) {
        continue;
      }
    }
  }

  // The description's workloads at other sizes.
  std::vector<Workload> ResolveResized(const Point& at) {
    std::vector<Workload> workloads;
    for (const std::vector<Description>& alternatives : Resized(description_, at)) {
      for (const Description& description : alternatives) {
        try {
          ValueOrError<Workload> resolved = worker_.Resolve(description, {}, std::string(kFirstVariant));
          if (!std::holds_alternative<Workload>(resolved)) continue;
          workloads.push_back(std::get<Workload>(std::move(resolved)));
          break;
        } catch (const UsageError&) {
          continue;
        }
      }
    }
    return workloads;
  }

  // One that fails gives way to the best before it.
  void ConfirmBest() {
    while (Best().combination != exploration_->original().candidate->combination) {
      settings_.progress("confirming the best, and trying it on other launches");
      worker_.SetTimeout(settings_.worker.timeout_seconds);
      Confirmation confirmation{worker_, front_end_,       *timer_,          space_,
                                budget_, tuning_.original, settings_.granted};
      if (!Best().changes.empty() && !settings_.captured)
        confirmation.resized = ResolveResized(PointAt(space_.KnobsOf(Best().combination)));
      // A tier that gives up precision is held against the winner's imprecise changes, which a rival may
      // lack.
      if (settings_.granted != contract::Permission::kPrecision) confirmation.rivals = exploration_->Rivals();
      ValueOrError<Confirmed> outcome =
          confirmation.Run(Best(), exploration_->original().seconds, exploration_->best().seconds);
      if (const auto* error = std::get_if<RowError>(&outcome)) {
        exploration_->RejectBest(*error);
        continue;
      }
      confirmed_ = std::get<Confirmed>(std::move(outcome));
      if (confirmed_.gain) return;
      break;
    }
    exploration_->KeepOriginal();
  }

  void ReportChanges() {
    const Candidate& winner = Best();
    // A lone change is worth what was confirmed.
    const bool is_alone = winner.changes.size() == 1 &&
                          space_.Plain(winner.combination) == exploration_->original().candidate->combination;
    for (const AppliedChange& change : winner.changes) {
      const TuningAxis& axis = space_.axes()[change.axis];
      const auto contract = std::ranges::find(confirmed_.contracts, axis.kernel, &contract::Contract::kernel);
      tuning_.changes.push_back(
          {axis.values[winner.combination[change.axis]].cause, axis.kernel, change.summary,
           contract == confirmed_.contracts.end()
               ? ""
               : Join(InWords(change.terms.conditions, contract->parameters), "; "),
           is_alone ? confirmed_.gain.value().Ratio() : exploration_->WorthOf(change.axis)});
    }
    for (const contract::Contract& contract : confirmed_.contracts)
      tuning_.diff +=
          Patch(ProgramOf(tuning_.plain, contract.kernel), ProgramOf(winner.workload, contract.kernel));
  }

  Tuning Report() {
    const Candidate& winner = Best();
    tuning_.name = description_.name;
    tuning_.device = worker_.device();
    tuning_.plain = space_.Make(space_.Plain(winner.combination)).workload;
    tuning_.point = PointAt(space_.KnobsOf(winner.combination));
    ReportChanges();
    tuning_.gain = confirmed_.gain;
    if (tuning_.gain) tuning_.original_seconds = tuning_.gain->before_seconds;
    tuning_.contracts = std::move(confirmed_.contracts);
    tuning_.evidence = std::move(confirmed_.evidence);
    for (std::string& warning : worker_.TakeWarnings()) tuning_.warnings.push_back(std::move(warning));
    for (const TuningAxis& axis : space_.axes()) {
      Tuning::Axis shown{.name = axis.name,
                         .kernel = axis.kernel,
                         .is_knob = axis.is_knob,
                         .chosen = winner.combination[tuning_.axes.size()]};
      for (const TuningAxis::Value& value : axis.values) shown.values.push_back(value.label);
      tuning_.axes.push_back(std::move(shown));
    }
    tuning_.candidates = exploration_->Ranking();
    tuning_.failures = exploration_->failures();
    tuning_.seconds = budget_.SecondsSpent();
    return std::move(tuning_);
  }

  Budget budget_;
  const Description& description_;
  const TuneSettings& settings_;
  const Point point_;
  Worker worker_;
  Builders builders_;
  source::FrontEnd front_end_;
  Tuning tuning_;
  Measurement measured_;  // of the original
  std::optional<CandidateTimer> timer_;
  Counts counts_;
  std::vector<Subject> kernels_;
  Space space_;
  std::optional<Exploration> exploration_;
  Confirmed confirmed_;
};

}  // namespace

Tuning Tune(Description description, const TuneSettings& settings) {
  description.tuned.reset();  // it starts from the original again
  return Tuner(description, settings).Run();
}

}  // namespace clgauge::analysis
