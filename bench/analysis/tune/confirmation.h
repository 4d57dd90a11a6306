#pragma once

#include <optional>
#include <vector>

#include "analysis/tune/budget.h"
#include "analysis/tune/candidate_timer.h"
#include "analysis/tune/contracts.h"
#include "analysis/tune/space.h"
#include "analysis/tune/verifier.h"

namespace clgauge::analysis {

struct Confirmed {
  std::optional<Gain> gain;  // nothing if there is no certain one
  std::vector<contract::Contract> contracts;
  Evidence evidence;
};

// The best of many tries flatters itself, and has run on one launch alone. This gives it its contracts,
// measures its gain through them afresh, and tries it on other launches.
struct Confirmation {
  Worker& worker;
  source::FrontEnd& front_end;
  CandidateTimer& timer;
  Space& space;
  const Budget& budget;
  const Workload& original;
  contract::Permission granted;
  std::vector<Workload> resized;         // at the candidate's knobs
  std::vector<const Candidate*> rivals;  // the others that ran with those knobs, the fastest first

  // An error rules the candidate out. The times are those that the search has seen.
  ValueOrError<Confirmed> Run(const Candidate& candidate, double original_seconds, double seconds);

 private:
  const Candidate& Keeping(const Candidate& candidate,
                           const std::function<bool(const AppliedChange&)>& keeps);
  std::vector<const Candidate*> TiersOf(const Candidate& candidate, double original_seconds);
  ValueOrError<Gain> MeasureGain(const Workload& tuned, double pair_seconds);
  Version VersionOf(const Candidate& candidate) const;
  std::optional<RowError> Verify(const Candidate& candidate, const Workload& tuned, Confirmed& confirmed);
};

// What a change needs the user to grant.
contract::Permission PermissionOf(const Space& space, const Candidate& candidate,
                                  const AppliedChange& change);

}  // namespace clgauge::analysis
