#include "analysis/tune/tune.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "analysis/host_changes.h"
#include "analysis/launches.h"
#include "analysis/patch.h"
#include "analysis/tune/budget.h"
#include "analysis/tune/builders.h"
#include "analysis/tune/referee.h"
#include "analysis/tune/search.h"
#include "analysis/tune/space.h"
#include "counts/counts.h"
#include "description/writer.h"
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
constexpr double kLeastShare = 0.03;  // of the time, for a kernel to be rewritten

// The values of the knobs give no workload.
struct Unresolved {
  std::optional<RowError::Kind> failure;  // nothing if a requirement rules them out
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
        builders_(settings.worker, worker_.device()),
        front_end_(worker_.device()),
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
    Confirm();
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
    if (description_.BrokenRequirement(PointAt(knobs))) throw Unresolved();
    try {
      ValueOrError<Workload> resolved =
          worker_.Resolve(description_, PointAt(knobs), std::string(kFirstVariant));
      if (const auto* error = std::get_if<RowError>(&resolved)) throw Unresolved{error->kind};
      Workload workload = std::get<Workload>(std::move(resolved));
      workload.problem = tuning_.original.problem;
      return workload;
    } catch (const UsageError&) {  // such as a size that is no whole number
      throw Unresolved{RowError::Kind::kUnsupported};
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
    ValueOrError<Workload> resolved = worker_.Resolve(description_, point_, std::string(kFirstVariant));
    if (const auto* error = std::get_if<RowError>(&resolved)) refuse(*error);
    Workload& original = tuning_.original = std::get<Workload>(std::move(resolved));
    if (original.problem.checks.empty()) original.problem.original = original.procedure;
    const Stopwatch watch;
    measured_ = worker_
                    .Sample({original},
                            {.count = 3, .seconds = 0.005, .give_up_seconds = settings_.budget_seconds / 100})
                    .front();
    if (measured_.error) refuse(*measured_.error);
    budget_.NoteSetUp(watch.Seconds());
    tuning_.original_seconds = measured_.Typical().seconds;
    referee_.emplace(worker_, front_end_, original, measured_);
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
      const auto parsed = front_end_.Kernels(tuning_.original.procedure.program);
      if (const auto* declined = std::get_if<source::Declined>(&parsed)) tuning_.unread = declined->reason;
      CountIfQuick();
      for (const KernelTime& kernel : KernelTimesOf(tuning_.original, measured_)) {
        if (kernel.seconds < kLeastShare * tuning_.original_seconds) continue;
        const bool is_counted = counts_ && counts_->Find(kernel.kernel) != nullptr;
        kernels_.push_back({tuning_.original, worker_.device(), kernel.kernel, front_end_,
                            is_counted ? &*counts_ : nullptr});
      }
      space_.AddExperiments(kernels_, settings_.relaxes_accuracy);
    }
    steps_.push_back({&space_.Make(Combination(space_.axes().size())), tuning_.original_seconds});
    tried_.push_back(steps_.back());
  }

  void CountIfQuick() {
    if (!budget_.HasTimeToCount(tuning_.original_seconds)) return;
    settings_.progress("counting what the kernel does");
    counts_ = Count(worker_, front_end_, tuning_.original);
    if (!counts_->out_of_bounds.empty()) {
      tuning_.warnings.push_back(description_.name +
                                 " reads or writes out of bounds; `clgauge diagnose` shows where");
    }
  }

  // --- The search

  void Explore() {
    Search search(space_.axes().size(), space_.leads());
    for (;;) {
      const std::vector<Combination> proposals = search.Propose(1 + builders_.size());
      if (proposals.empty()) return;
      if (!HasTimeFor(2 * Best().changes.size() + 1)) {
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
    for (const Combination& combination : combinations) {
      if (builders_.size() == 0 || !built_ahead_.insert(combination).second) continue;
      if (!space_.IsResolved(combination)) {
        jobs.emplace_back(
            [&description = description_, at = PointAt(space_.KnobsOf(combination))](Worker& builder) {
              builder.Resolve(description, at, std::string(kFirstVariant));
            });
      } else if (const Program& program = space_.Make(combination).workload.procedure.program;
                 program != Best().workload.procedure.program) {
        jobs.emplace_back([program, seconds = LongestWait()](Worker& builder) {
          builder.SetTimeout(seconds);
          builder.Build(program);
        });
      }
    }
    builders_.Add(std::move(jobs));
  }

  // Null if the change that the search wanted does not apply, or gives nothing new.
  const Candidate* MakeNew(const Combination& combination) {
    const Candidate& candidate = space_.Make(combination);
    for (std::size_t axis = 0; axis < combination.size(); ++axis) {
      if (combination[axis] != Best().combination[axis] && candidate.combination[axis] != combination[axis])
        return nullptr;
    }
    const auto is_same = [&](const Candidate* other) {
      return space_.KnobsOf(other->combination) == space_.KnobsOf(combination) &&
             IsSame(other->workload, candidate.workload);
    };
    if (is_same(steps_.front().candidate) || std::ranges::any_of(made_, is_same)) return nullptr;
    return CanBeWritten(candidate) ? made_.emplace_back(&candidate) : nullptr;
  }

  // The launches of one loop can get sizes that no expression gives.
  bool CanBeWritten(const Candidate& candidate) try {
    const Point at = PointAt(space_.KnobsOf(candidate.combination));
    DescribeChanged(description_, at, std::string(kFirstVariant),
                    space_.Make(space_.Plain(candidate.combination)).workload, candidate.workload);
    return true;
  } catch (const Error&) {
    return false;
  }

  void Try(const Combination& combination, Search& search) {
    const Stopwatch watch;
    worker_.SetTimeout(LongestWait());
    const Candidate* candidate = nullptr;
    try {
      candidate = MakeNew(combination);
    } catch (const Unresolved& unresolved) {
      if (unresolved.failure) referee_->CountFailure(*unresolved.failure);
      if (unresolved.failure) return search.RecordFailure(combination);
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
    const auto compared = referee_->Compare(Best().workload, BestSeconds(), candidate.workload, lost);
    if (!compared) return std::nullopt;
    steps_.back().seconds = compared->best_seconds;
    tried_.push_back(steps_.back());
    tried_.push_back({&candidate, compared->seconds});
    return compared->Speedup();
  }

  bool OnlyOpensOthers(const Combination& combination) const {
    for (std::size_t axis = 0; axis < combination.size(); ++axis) {
      if (combination[axis] != Best().combination[axis] && !space_.axes()[axis].opens_others) return false;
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
      settings_.progress("checking that it needs to " + change->summary);
      std::vector<Combination> next;
      for (auto later = change + 1; later != changes.end(); ++later) next.push_back(without(later->axis));
      BuildAhead(next);
      worker_.SetTimeout(LongestWait());
      const std::optional<double> speedup = Time(space_.Make(without(change->axis)), kLostInPruning);
      if (!speedup) continue;
      worth_[change->axis] = 1 / *speedup;
      if (1 / *speedup < kSmallestGain) steps_.push_back(tried_.back());
    }
  }

  void TryInexact() {
    if (settings_.relaxes_accuracy) return;
    for (const TuningAxis::Value& value : InexactExperiments(kernels_)) {
      if (!HasTimeFor(1)) return;
      try {
        const Change change = value.experiment->apply(Best().workload);
        settings_.progress("trying " + change.summary);
        const auto compared =
            referee_->Compare(Best().workload, BestSeconds(), change.workload, kLeastInexactGain);
        if (!compared || compared->Speedup() < kLeastInexactGain) continue;
        tuning_.inexact.push_back(
            {value.cause, value.experiment->kernel, change.summary, "", compared->Speedup()});
      } catch (const Unsupported&) {
        continue;
      }
    }
  }

  // The best of many tries flatters itself, so its gain is measured afresh. One that fails gives way to the
  // best before it.
  void Confirm() {
    worker_.SetTimeout(settings_.worker.timeout_seconds);
    for (; Best().combination != steps_.front().candidate->combination; steps_.pop_back(), worth_.clear()) {
      settings_.progress("confirming the best");
      const std::size_t pairs = Budget::ConfirmingPairs(PairSeconds());
      std::optional<Gain> gain = referee_->Measure(tuning_.original, Best().workload, pairs);
      if (gain && !gain->IsCertain() && gain->Ratio() > kSmallestGain) {
        gain = referee_->Measure(tuning_.original, Best().workload, 3 * pairs);
      }
      if (!gain) continue;
      if (!gain->IsCertain()) break;
      tuning_.tried_other_seed = referee_->HasRandomFills();
      if (tuning_.tried_other_seed && !referee_->AgreesOnOtherSeed(Best().workload)) continue;
      tuning_.gain = gain;
      tuning_.original_seconds = gain->before_seconds;
      return;
    }
    steps_.resize(1);
  }

  Tuning Report() {
    const Candidate& winner = Best();
    for (const AppliedChange& change : winner.changes) {
      const TuningAxis& axis = space_.axes()[change.axis];
      const auto worth = worth_.find(change.axis);
      tuning_.changes.push_back({axis.values[winner.combination[change.axis]].cause, axis.kernel,
                                 change.summary, "",
                                 worth == worth_.end() ? std::nullopt : std::optional(worth->second)});
    }
    tuning_.name = description_.name;
    tuning_.device = worker_.device();
    tuning_.plain = space_.Make(space_.Plain(winner.combination)).workload;
    tuning_.tuned = winner.workload;
    tuning_.point = PointAt(space_.KnobsOf(winner.combination));
    tuning_.folder = std::filesystem::proximate(description_.folder);
    tuning_.patch = Patch(tuning_.plain.procedure.program, tuning_.tuned.procedure.program);
    for (const auto& [name, program] : tuning_.tuned.procedure.other_programs) {
      tuning_.patch += Patch(tuning_.plain.procedure.other_programs.at(name), program);
    }
    for (std::string& warning : worker_.TakeWarnings()) tuning_.warnings.push_back(std::move(warning));
    tuning_.host_changes = HostChanges(tuning_.original, tuning_.tuned);
    for (const TuningAxis& axis : space_.axes()) {
      Tuning::Axis shown{.name = axis.name,
                         .kernel = axis.kernel,
                         .is_knob = axis.is_knob,
                         .chosen = winner.combination[tuning_.axes.size()]};
      for (const TuningAxis::Value& value : axis.values) shown.values.push_back(value.label);
      tuning_.axes.push_back(std::move(shown));
    }
    std::map<Combination, double> speedups;  // the last of each
    for (const auto& [candidate, seconds] : tried_)
      speedups[candidate->combination] = steps_.front().seconds / seconds;
    for (const auto& [combination, speedup] : speedups) tuning_.candidates.push_back({combination, speedup});
    std::ranges::stable_sort(tuning_.candidates, std::greater(), &Tuning::Candidate::speedup);
    tuning_.failures = referee_->failures();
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
  std::optional<Referee> referee_;
  std::optional<Counts> counts_;
  std::vector<Subject> kernels_;
  Space space_;

  std::vector<Step> steps_;  // from the original to the best
  std::vector<Step> tried_;
  std::vector<const Candidate*> made_;
  std::set<Combination> built_ahead_;
  std::map<std::size_t, double> worth_;  // of the best's changes, by axis
};

}  // namespace

Tuning Tune(const Description& description, const TuneSettings& settings) {
  return Tuner(description, settings).Run();
}

}  // namespace clgauge::analysis
