#pragma once

#include <cstdint>
#include <optional>

#include "source/schedules/scheduling.h"

namespace clgauge::source::nest {

// An innermost loop that only makes sums, with its passes as the lanes of vectors. Nothing for any other
// loop.
std::optional<Block> SumInVectors(Scheduling& scheduling, const Stmt& loop, std::int64_t lanes);

}  // namespace clgauge::source::nest
