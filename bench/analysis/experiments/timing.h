#pragma once

#include <functional>
#include <vector>

#include "analysis/experiments/gain.h"
#include "runner/client.h"

// How `diagnose` and `tune` time a changed workload, verified by its own checks. Many are screened, and the
// few that look best are confirmed, since the best of several tries flatters itself.
namespace clgauge::analysis {

using TakeSamples = std::function<std::vector<Measurement>(const std::vector<Workload>&, const Rounds&)>;

inline constexpr double kShortRepetition = 0.005;  // seconds
inline constexpr double kLongRun =
    0.1;  // seconds; one such run is steady enough, and more would eat a budget

// One short look, set against a time that is known. One that is far slower gets a single run.
ValueOrError<Gain> Screen(const TakeSamples& sample, double before_seconds, const Workload& after);

// The gain of each of `after`, in new paired runs.
std::vector<ValueOrError<Gain>> Confirm(const TakeSamples& sample, const Workload& before,
                                        std::vector<Workload> after, const Rounds& rounds,
                                        double Repetition::*clock = &Repetition::seconds);

}  // namespace clgauge::analysis
