#pragma once

#include <cstddef>
#include <vector>

#include "stats/interval.h"

namespace clgauge::stats {

inline constexpr std::size_t kFewestPairs = 5;

// Tukey and McLaughlin's interval for the 20% trimmed mean of the pairs' log ratios. The i-th times of the
// two lists are a pair, and there are at least kFewestPairs. The true ratio lies below the interval with the
// chance `error_rate`, and above it likewise.
Estimate EstimatePaired(const std::vector<double>& old_seconds, const std::vector<double>& new_seconds,
                        double error_rate);

}  // namespace clgauge::stats
