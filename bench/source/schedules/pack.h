#pragma once

#include "source/schedules/distribute.h"
#include "source/schedules/scheduling.h"

namespace clgauge::source::nest {

// A work-item's share of the launch: a strip of vectors, and the rows that it takes through that strip.
struct Panel {
  Axis lanes;
  Axis vectors;
  Axis rows;    // of one tile
  Stmt blocks;  // the loop from tile to tile, with no body
};

// Finds what a loop of the body reads alike in all rows, and lets it read a private copy with the lanes side
// by side. Returns the code that makes the copies. It reads only what the body would have. Declines if there
// is nothing to copy.
Block Pack(Scheduling& scheduling, Block& body, const Panel& panel);

}  // namespace clgauge::source::nest
