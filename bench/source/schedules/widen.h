#pragma once

#include "source/schedules/scheduling.h"

namespace clgauge::source::nest {

// Where an unrolled loop reads or writes adjacent elements of a buffer, moves them as one vector. Says
// whether it found any. The terms then ask for aligned rows.
bool WidenAccesses(Scheduling& scheduling, Block& body);

}  // namespace clgauge::source::nest
