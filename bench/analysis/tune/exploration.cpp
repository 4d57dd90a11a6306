#include "analysis/tune/exploration.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "analysis/experiments/launches.h"
#include "analysis/tune/confirmation.h"
#include "support/stopwatch.h"
#include "support/units.h"

namespace clgauge::analysis {
namespace {

constexpr double kLeastStep = 1.03;    // for the search to move; a change stays only with kSmallestGain
constexpr double kLeastToOpen = 0.93;  // for a rewrite that others need
constexpr double kLostInSearch = 0.95;
constexpr double kLostInPruning = 0.5;   // a change that stays is reported with its gain, which must be right
constexpr std::size_t kFewestTries = 3;  // whatever the budget, until one gains clearly
constexpr std::size_t kProposalsOfBuilder = 4;  // since most do not apply
constexpr double kClearGain = 1.5;

// Whether two candidates would run the same.
bool IsSame(const Workload& one, const Workload& other) {
  const auto same_sizes = [](const Launch* a, const Launch* b) {
    return a->global == b->global && a->local == b->local;
  };
  return one.procedure.program == other.procedure.program &&
         one.procedure.other_programs == other.procedure.other_programs &&
         std::ranges::equal(LaunchesOf(one), LaunchesOf(other), same_sizes);
}

}  // namespace

Exploration::Exploration(Means means, double original_seconds)
    : means_(std::move(means)),
      original_seconds_(original_seconds),
      steps_{{&means_.space.Make(Combination(means_.space.axes().size())), original_seconds}},
      tried_(steps_) {}

double Exploration::LongestWait() const {
  return std::min(means_.settings.worker.timeout_seconds, means_.budget.LongestWait(PairSeconds()));
}

Tuning::Ending Exploration::Explore() {
  Search search(means_.space.axes().size(), means_.space.neighbourhoods());
  for (;;) {
    const std::vector<Combination> proposals =
        search.Propose(1 + kProposalsOfBuilder * means_.builders.size());
    if (proposals.empty()) return Tuning::Ending::kConverged;
    const double gain = original_seconds_ / best().seconds;
    const bool may_end = means_.budget.tries() >= kFewestTries || gain > kClearGain;
    if (may_end && !HasTimeFor(2 * Best().changes.size() + 1)) return Tuning::Ending::kOutOfTime;
    means_.settings.progress(fmt::format("{} tried, {} so far; {:.0f} s left", means_.budget.tries(),
                                         FormatRatio(gain), std::max(means_.budget.SecondsLeft(), 0.0)));
    BuildAhead({proposals.begin() + 1, proposals.end()});
    Try(proposals.front(), search);
  }
}

void Exploration::BuildAhead(const std::vector<Combination>& combinations) {
  std::vector<Builders::Job> jobs;
  std::size_t ahead = 0;
  for (const Combination& combination : combinations) {
    if (ahead == means_.builders.size()) break;
    if (means_.space.IsResolved(combination) && !Applies(combination)) continue;
    ++ahead;
    if (!built_ahead_.insert(combination).second) continue;
    if (!means_.space.IsResolved(combination)) {
      jobs.push_back(means_.resolving(means_.space.KnobsOf(combination)));
      continue;
    }
    const Workload& workload = means_.space.Make(combination).workload;
    for (const Subject& subject : means_.kernels) {
      const Program& program = ProgramOf(workload, subject.kernel);
      if (program == ProgramOf(Best().workload, subject.kernel)) continue;
      jobs.emplace_back([program, seconds = LongestWait()](Worker& builder) {
        builder.SetTimeout(seconds);
        builder.Build(program);
      });
    }
  }
  means_.builders.Add(std::move(jobs));
}

// Whether all that it changes of the best can be made.
bool Exploration::Applies(const Combination& combination) {
  const Candidate& candidate = means_.space.Make(combination);
  for (std::size_t axis = 0; axis < combination.size(); ++axis) {
    if (combination[axis] != Best().combination[axis] && candidate.combination[axis] != combination[axis])
      return false;
  }
  return true;
}

// Null if it does not apply, or gives nothing new.
const Candidate* Exploration::MakeNew(const Combination& combination) {
  if (!Applies(combination)) return nullptr;
  const Candidate& candidate = means_.space.Make(combination);
  const auto is_same = [&](const Candidate* other) {
    return means_.space.KnobsOf(other->combination) == means_.space.KnobsOf(combination) &&
           IsSame(other->workload, candidate.workload);
  };
  if (is_same(original().candidate) || std::ranges::any_of(made_, is_same)) return nullptr;
  const auto is_allowed = [&](const AppliedChange& change) {
    return PermissionOf(means_.space, candidate, change) <= means_.settings.granted &&
           (!means_.settings.captured || !FixesWhatVaried(change.terms, means_.settings.captured->varied));
  };
  return std::ranges::all_of(candidate.changes, is_allowed) ? made_.emplace_back(&candidate) : nullptr;
}

void Exploration::Try(const Combination& combination, Search& search) {
  const Stopwatch watch;
  means_.worker.SetTimeout(LongestWait());
  const Candidate* candidate = nullptr;
  try {
    candidate = MakeNew(combination);
  } catch (const Unresolved& unresolved) {
    if (!unresolved.error) return search.Dismiss(combination);
    failures_.push_back({combination, *unresolved.error});
    return search.RecordFailure(combination);
  }
  if (candidate == nullptr) return search.Dismiss(combination);
  const std::optional<double> speedup = Time(*candidate, kLostInSearch);
  means_.budget.NoteTry(watch.Seconds());
  if (!speedup) return search.RecordFailure(combination);
  search.Record(combination, *speedup);
  if (*speedup < (OnlyOpensOthers(combination) ? kLeastToOpen : kLeastStep)) return;
  steps_.push_back(tried_.back());
  search.MoveTo(candidate->combination);
}

// Its speedup over the best. If it runs, it becomes the last of those tried.
std::optional<double> Exploration::Time(const Candidate& candidate, double lost) {
  ValueOrError<Gain> compared =
      means_.timer.Compare(Best().workload, best().seconds, candidate.workload, lost);
  if (means_.settings.granted == contract::Permission::kNone && std::holds_alternative<Gain>(compared)) {
    if (const auto error =
            Verifier(means_.worker, means_.front_end).CompareBits(means_.original, candidate.workload))
      compared = *error;
  }
  if (const auto* error = std::get_if<RowError>(&compared)) {
    failures_.push_back({candidate.combination, *error});
    return std::nullopt;
  }
  const Gain& gain = std::get<Gain>(compared);
  steps_.back().seconds = gain.before_seconds;
  tried_.push_back(steps_.back());
  tried_.push_back({&candidate, gain.after_seconds});
  return gain.Ratio();
}

bool Exploration::OnlyOpensOthers(const Combination& combination) const {
  for (std::size_t axis = 0; axis < combination.size(); ++axis) {
    if (combination[axis] != Best().combination[axis] && !means_.space.axes()[axis].stacking.opens_others)
      return false;
  }
  return true;
}

void Exploration::Prune() {
  const auto without = [&](std::size_t axis) {
    Combination combination = Best().combination;
    combination[axis] = 0;
    return combination;
  };
  std::vector<AppliedChange> changes = Best().changes;
  std::ranges::reverse(changes);
  for (auto change = changes.begin(); change != changes.end() && HasTimeFor(0); ++change) {
    if (Best().combination[change->axis] == 0) continue;
    const Candidate& rest = means_.space.Make(without(change->axis));
    const auto known = std::ranges::find(tried_.rbegin(), tried_.rend(), rest.combination,
                                         [](const Step& step) { return step.candidate->combination; });
    if (known != tried_.rend() && known->seconds > kClearGain * best().seconds) {
      worth_[change->axis] = known->seconds / best().seconds;
      continue;
    }
    means_.settings.progress("checking that it needs to " + change->summary);
    std::vector<Combination> next;
    for (auto later = change + 1; later != changes.end(); ++later) next.push_back(without(later->axis));
    BuildAhead(next);
    means_.worker.SetTimeout(LongestWait());
    const std::optional<double> speedup = Time(rest, kLostInPruning);
    if (!speedup) continue;
    worth_[change->axis] = 1 / *speedup;
    if (1 / *speedup < kSmallestGain) steps_.push_back(tried_.back());
  }
}

void Exploration::RejectBest(RowError error) {
  failures_.push_back({Best().combination, std::move(error)});
  steps_.pop_back();
  worth_.clear();
}

std::optional<double> Exploration::WorthOf(std::size_t axis) const {
  return worth_.contains(axis) ? std::optional(worth_.at(axis)) : std::nullopt;
}

std::vector<const Candidate*> Exploration::Rivals() const {
  std::vector<Step> steps = tried_;
  std::ranges::stable_sort(steps, {}, &Step::seconds);
  std::vector<const Candidate*> rivals;
  for (const Step& step : steps) {
    const auto has_failed = [&](const Tuning::Failure& failure) {
      return failure.values == step.candidate->combination;
    };
    const bool has_same_knobs =
        means_.space.Plain(step.candidate->combination) == means_.space.Plain(Best().combination);
    if (has_same_knobs && std::ranges::none_of(failures_, has_failed)) rivals.push_back(step.candidate);
  }
  return rivals;
}

std::vector<Tuning::Candidate> Exploration::Ranking() const {
  std::map<Combination, double> times;  // the last of each
  for (const auto& [candidate, seconds] : tried_) times[candidate->combination] = seconds;
  std::vector<Tuning::Candidate> ranking;
  ranking.reserve(times.size());
  for (const auto& [combination, seconds] : times)
    ranking.push_back({combination, times.at(Best().combination) / seconds});
  std::ranges::stable_sort(ranking, std::greater(), &Tuning::Candidate::speed);
  return ranking;
}

}  // namespace clgauge::analysis
