#pragma once

#include <cstdint>
#include <vector>

#include "source/nest/loops.h"
#include "source/schedules/scheduling.h"

namespace clgauge::source::nest {

// Combines a value of each work-item of a group, for each reduction, whose `variable` holds it. All
// work-items must run the code that is appended to `out`. After it, any of them can read the totals that are
// returned.
std::vector<Expr> TotalsOfGroup(Scheduling& scheduling, const std::vector<Reduction>& parts,
                                std::int64_t group_size, Block& out);

}  // namespace clgauge::source::nest
