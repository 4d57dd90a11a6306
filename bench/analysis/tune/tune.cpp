#include "analysis/tune/tune.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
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
#include "analysis/tune/search.h"
#include "contract/text/words.h"
#include "counts/counts.h"
#include "source/client.h"
#include "support/interrupt.h"
#include "support/stopwatch.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge::analysis {
namespace {

constexpr double kLeastStep = 1.03;    // for the search to move; a change stays only with kSmallestGain
constexpr double kLeastToOpen = 0.93;  // for a rewrite that others need
constexpr double kLostInSearch = 0.95;
constexpr double kLostInPruning = 0.5;  // a change that stays is reported with its gain, which must be right
constexpr double kLeastInexactGain = 1.1;
constexpr std::size_t kFewestTries = 3;         // whatever the budget
constexpr double kLeastBudgetToCount = 12;      // seconds
constexpr std::size_t kProposalsOfBuilder = 4;  // since most do not apply
constexpr double kClearGain = 1.5;
constexpr double kLeastShare = 0.03;  // of the time, for a kernel to be rewritten

// The values of the knobs give no workload.
struct Unresolved {
  std::optional<RowError> error;  // nothing if a requirement rules them out
};

// Whether two candidates would run the same.
bool IsSame(const Workload& one, const Workload& other) {
  const auto same_sizes = [](const Launch* a, const Launch* b) {
    return a->global == b->global && a->local == b->local;
  };
  return one.procedure.program == other.procedure.program &&
         one.procedure.other_programs == other.procedure.other_programs &&
         std::ranges::equal(LaunchesOf(one), LaunchesOf(other), same_sizes);
}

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
    try {
      Explore();
      Prune();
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
  struct Step {
    const Candidate* candidate = nullptr;
    double seconds = 0;
  };

  const Candidate& Best() const { return *steps_.back().candidate; }
  double BestSeconds() const { return steps_.back().seconds; }
  double PairSeconds() const { return tuning_.original_seconds + BestSeconds(); }
  bool HasTimeFor(std::size_t tries) const { return budget_.HasTimeFor(tries, PairSeconds()); }
  double LongestWait() const {
    return std::min(settings_.worker.timeout_seconds, budget_.LongestWait(PairSeconds()));
  }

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
    steps_.push_back({&space_.Make(Combination(space_.axes().size())), tuning_.original_seconds});
    tried_.push_back(steps_.back());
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

  // --- The search

  void Explore() {
    Search search(space_.axes().size(), space_.neighbourhoods());
    for (;;) {
      const std::vector<Combination> proposals = search.Propose(1 + kProposalsOfBuilder * builders_.size());
      if (proposals.empty()) return;
      if (budget_.tries() >= kFewestTries && !HasTimeFor(2 * Best().changes.size() + 1)) {
        tuning_.ending = Tuning::Ending::kOutOfTime;
        return;
      }
      settings_.progress(fmt::format("{} tried, {} so far; {:.0f} s left", budget_.tries(),
                                     FormatRatio(tuning_.original_seconds / BestSeconds()),
                                     budget_.SecondsLeft()));
      BuildAhead({proposals.begin() + 1, proposals.end()});
      Try(proposals.front(), search);
    }
  }

  void BuildAhead(const std::vector<Combination>& combinations) {
    std::vector<Builders::Job> jobs;
    std::size_t ahead = 0;
    for (const Combination& combination : combinations) {
      if (ahead == builders_.size()) break;
      if (space_.IsResolved(combination) && !Applies(combination)) continue;
      ++ahead;
      if (!built_ahead_.insert(combination).second) continue;
      if (!space_.IsResolved(combination)) {
        jobs.emplace_back(
            [&description = description_, at = PointAt(space_.KnobsOf(combination))](Worker& builder) {
              builder.Resolve(description, at, std::string(kFirstVariant));
            });
        continue;
      }
      const Workload& workload = space_.Make(combination).workload;
      for (const Subject& subject : kernels_) {
        const Program& program = ProgramOf(workload, subject.kernel);
        if (program == ProgramOf(Best().workload, subject.kernel)) continue;
        jobs.emplace_back([program, seconds = LongestWait()](Worker& builder) {
          builder.SetTimeout(seconds);
          builder.Build(program);
        });
      }
    }
    builders_.Add(std::move(jobs));
  }

  // Whether all that it changes of the best can be made.
  bool Applies(const Combination& combination) {
    const Candidate& candidate = space_.Make(combination);
    for (std::size_t axis = 0; axis < combination.size(); ++axis) {
      if (combination[axis] != Best().combination[axis] && candidate.combination[axis] != combination[axis])
        return false;
    }
    return true;
  }

  // Null if it does not apply, or gives nothing new.
  const Candidate* MakeNew(const Combination& combination) {
    if (!Applies(combination)) return nullptr;
    const Candidate& candidate = space_.Make(combination);
    const auto is_same = [&](const Candidate* other) {
      return space_.KnobsOf(other->combination) == space_.KnobsOf(combination) &&
             IsSame(other->workload, candidate.workload);
    };
    if (is_same(steps_.front().candidate) || std::ranges::any_of(made_, is_same)) return nullptr;
    const auto is_allowed = [&](const AppliedChange& change) {
      return PermissionOf(space_, candidate, change) <= settings_.granted &&
             (!settings_.captured || !FixesWhatVaried(change.terms, settings_.captured->varied));
    };
    return std::ranges::all_of(candidate.changes, is_allowed) ? made_.emplace_back(&candidate) : nullptr;
  }

  void Try(const Combination& combination, Search& search) {
    const Stopwatch watch;
    worker_.SetTimeout(LongestWait());
    const Candidate* candidate = nullptr;
    try {
      candidate = MakeNew(combination);
    } catch (const Unresolved& unresolved) {
      if (unresolved.error) tuning_.failures.push_back({combination, *unresolved.error});
      if (unresolved.error) return search.RecordFailure(combination);
    }
    if (candidate == nullptr) return search.Dismiss(combination);
    const std::optional<double> speedup = Time(*candidate, kLostInSearch);
    budget_.NoteTry(watch.Seconds());
    if (!speedup) return search.RecordFailure(combination);
    search.Record(combination, *speedup);
    if (*speedup < (OnlyOpensOthers(combination) ? kLeastToOpen : kLeastStep)) return;
    steps_.push_back(tried_.back());
    search.MoveTo(candidate->combination);
  }

  // Its speedup over the best. If it runs, it becomes the last of those tried.
  std::optional<double> Time(const Candidate& candidate, double lost) {
    ValueOrError<Gain> compared = timer_->Compare(Best().workload, BestSeconds(), candidate.workload, lost);
    if (settings_.granted == contract::Permission::kNone && std::holds_alternative<Gain>(compared)) {
      if (const auto error = Verifier(worker_, front_end_).CompareBits(tuning_.original, candidate.workload))
        compared = *error;
    }
    if (const auto* error = std::get_if<RowError>(&compared)) {
      tuning_.failures.push_back({candidate.combination, *error});
      return std::nullopt;
    }
    const Gain& gain = std::get<Gain>(compared);
    steps_.back().seconds = gain.before_seconds;
    tried_.push_back(steps_.back());
    tried_.push_back({&candidate, gain.after_seconds});
    return gain.Ratio();
  }

  bool OnlyOpensOthers(const Combination& combination) const {
    for (std::size_t axis = 0; axis < combination.size(); ++axis) {
      if (combination[axis] != Best().combination[axis] && !space_.axes()[axis].stacking.opens_others)
        return false;
    }
    return true;
  }

  // --- The winner

  // Takes each change out in turn. That tells what it is worth, and it stays out if that is little.
  void Prune() {
    const auto without = [&](std::size_t axis) {
      Combination combination = Best().combination;
      combination[axis] = 0;
      return combination;
    };
    std::vector<AppliedChange> changes = Best().changes;
    std::ranges::reverse(changes);
    for (auto change = changes.begin(); change != changes.end() && HasTimeFor(0); ++change) {
      if (Best().combination[change->axis] == 0) continue;
      const Candidate& rest = space_.Make(without(change->axis));
      const auto known = std::ranges::find(tried_.rbegin(), tried_.rend(), rest.combination,
                                           [](const Step& step) { return step.candidate->combination; });
      if (known != tried_.rend() && known->seconds > kClearGain * BestSeconds()) {
        worth_[change->axis] = known->seconds / BestSeconds();
        continue;
      }
      settings_.progress("checking that it needs to " + change->summary);
      std::vector<Combination> next;
      for (auto later = change + 1; later != changes.end(); ++later) next.push_back(without(later->axis));
      BuildAhead(next);
      worker_.SetTimeout(LongestWait());
      const std::optional<double> speedup = Time(rest, kLostInPruning);
      if (!speedup) continue;
      worth_[change->axis] = 1 / *speedup;
      if (1 / *speedup < kSmallestGain) steps_.push_back(tried_.back());
    }
  }

  void TryInexact() {
    if (settings_.granted != contract::Permission::kRounding) return;
    for (const TuningAxis::Value& value : InexactExperiments(kernels_)) {
      if (!HasTimeFor(1)) return;
      try {
        const Changed change = value.experiment->apply(Best().workload);
        settings_.progress("trying " + change.summary);
        const ValueOrError<Gain> compared =
            timer_->Compare(Best().workload, BestSeconds(), change.workload, kLeastInexactGain);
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

  std::vector<const Candidate*> Rivals() const {
    std::vector<Step> steps = tried_;
    std::ranges::stable_sort(steps, {}, &Step::seconds);
    std::vector<const Candidate*> rivals;
    for (const Step& step : steps) {
      const auto has_failed = [&](const Tuning::Failure& failure) {
        return failure.values == step.candidate->combination;
      };
      const bool has_same_knobs =
          space_.Plain(step.candidate->combination) == space_.Plain(Best().combination);
      if (has_same_knobs && std::ranges::none_of(tuning_.failures, has_failed))
        rivals.push_back(step.candidate);
    }
    return rivals;
  }

  // One that fails gives way to the best before it.
  void ConfirmBest() {
    for (; Best().combination != steps_.front().candidate->combination; steps_.pop_back(), worth_.clear()) {
      settings_.progress("confirming the best, and trying it on other launches");
      worker_.SetTimeout(settings_.worker.timeout_seconds);
      Confirmation confirmation{worker_, front_end_,       *timer_,          space_,
                                budget_, tuning_.original, settings_.granted};
      if (!Best().changes.empty() && !settings_.captured)
        confirmation.resized = ResolveResized(PointAt(space_.KnobsOf(Best().combination)));
      // A tier that gives up precision is held against the winner's imprecise changes, which a rival may
      // lack.
      if (settings_.granted != contract::Permission::kPrecision) confirmation.rivals = Rivals();
      ValueOrError<Confirmed> outcome = confirmation.Run(Best(), steps_.front().seconds, BestSeconds());
      if (const auto* error = std::get_if<RowError>(&outcome)) {
        tuning_.failures.push_back({Best().combination, *error});
        continue;
      }
      confirmed_ = std::get<Confirmed>(std::move(outcome));
      if (confirmed_.gain) return;
      break;
    }
    steps_.resize(1);
  }

  void ReportChanges() {
    const Candidate& winner = Best();
    // A lone change is worth what was confirmed.
    if (winner.changes.size() == 1 &&
        space_.Plain(winner.combination) == steps_.front().candidate->combination)
      worth_[winner.changes.front().axis] = confirmed_.gain.value().Ratio();
    for (const AppliedChange& change : winner.changes) {
      const TuningAxis& axis = space_.axes()[change.axis];
      const auto contract = std::ranges::find(confirmed_.contracts, axis.kernel, &contract::Contract::kernel);
      const auto worth = worth_.find(change.axis);
      tuning_.changes.push_back({axis.values[winner.combination[change.axis]].cause, axis.kernel,
                                 change.summary,
                                 contract == confirmed_.contracts.end()
                                     ? ""
                                     : Join(InWords(change.terms.conditions, contract->parameters), "; "),
                                 worth == worth_.end() ? std::nullopt : std::optional(worth->second)});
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
    std::map<Combination, double> times;  // the last of each
    for (const auto& [candidate, seconds] : tried_) times[candidate->combination] = seconds;
    for (const auto& [combination, seconds] : times)
      tuning_.candidates.push_back({combination, times.at(winner.combination) / seconds});
    std::ranges::stable_sort(tuning_.candidates, std::greater(), &Tuning::Candidate::speed);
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

  std::vector<Step> steps_;  // from the original to the best
  std::vector<Step> tried_;
  std::vector<const Candidate*> made_;
  std::set<Combination> built_ahead_;
  std::map<std::size_t, double> worth_;  // of the best's changes, by axis
  Confirmed confirmed_;
};

}  // namespace

Tuning Tune(Description description, const TuneSettings& settings) {
  description.tuned.reset();  // it starts from the original again
  return Tuner(description, settings).Run();
}

}  // namespace clgauge::analysis
