#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "analysis/tune/budget.h"
#include "analysis/tune/builders.h"
#include "analysis/tune/candidate_timer.h"
#include "analysis/tune/space.h"
#include "analysis/tune/tune.h"

namespace clgauge::analysis {

// What a Resolver throws where the values of the knobs give no workload.
struct Unresolved {
  std::optional<RowError> error;  // nothing if a requirement rules them out
};

// Tries what the search proposes, and keeps the way from the original to the best candidate.
class Exploration {
 public:
  // All must outlive it.
  struct Means {
    Worker& worker;
    source::FrontEnd& front_end;
    CandidateTimer& timer;
    Builders& builders;
    Space& space;
    Budget& budget;
    const TuneSettings& settings;
    const Workload& original;
    const std::vector<Subject>& kernels;
    std::function<Builders::Job(const Point& knobs)> resolving;  // which builds the kernels too
  };

  struct Step {
    const Candidate* candidate = nullptr;
    double seconds = 0;
  };

  Exploration(Means means, double original_seconds);

  Tuning::Ending Explore();

  // Takes each of the best's changes out in turn. That tells what it is worth, and it stays out if that is
  // little.
  void Prune();

  // The best has failed, and gives way to the one before it.
  void RejectBest(RowError error);
  void KeepOriginal() { steps_.resize(1); }

  bool HasTimeFor(std::size_t tries) const { return means_.budget.HasTimeFor(tries, PairSeconds()); }
  const Step& original() const { return steps_.front(); }
  const Step& best() const { return steps_.back(); }
  const std::vector<Tuning::Failure>& failures() const { return failures_; }

  // The speedup of the best over the best without its change on that axis.
  std::optional<double> WorthOf(std::size_t axis) const;

  // Those that ran with the best's knobs, the fastest first.
  std::vector<const Candidate*> Rivals() const;

  // All that ran, the fastest first.
  std::vector<Tuning::Candidate> Ranking() const;

 private:
  const Candidate& Best() const { return *best().candidate; }
  double PairSeconds() const { return original_seconds_ + best().seconds; }
  double LongestWait() const;

  bool Applies(const Combination& combination);
  bool OnlyOpensOthers(const Combination& combination) const;
  void BuildAhead(const std::vector<Combination>& combinations);
  const Candidate* MakeNew(const Combination& combination);
  void Try(const Combination& combination, Search& search);
  std::optional<double> Time(const Candidate& candidate, double lost);

  Means means_;
  double original_seconds_;  // as first measured
  std::vector<Step> steps_;  // from the original to the best
  std::vector<Step> tried_;
  std::vector<Tuning::Failure> failures_;
  std::vector<const Candidate*> made_;
  std::set<Combination> built_ahead_;
  std::map<std::size_t, double> worth_;  // of the best's changes, by axis
};

}  // namespace clgauge::analysis
