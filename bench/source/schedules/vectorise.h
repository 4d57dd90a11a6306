#pragma once

#include "source/schedules/distribute.h"
#include "source/schedules/scheduling.h"

namespace clgauge::source::nest {

// Takes a body that stands for 2, 4, 8 or 16 independent work-items or passes, and runs them as the lanes of
// vectors. Where they part, a mask says which lanes are on. `given` has a vector for each outer variable that
// the lanes assign to. Declines what has no such form. The kernel must then run in groups of one work-item,
// if it has local memory.
Block Vectorise(Scheduling& scheduling, Block body, const Axis& lanes, const Substitution& given = {});

}  // namespace clgauge::source::nest
