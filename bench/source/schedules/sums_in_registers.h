#pragma once

#include "source/schedules/scheduling.h"

namespace clgauge::source::nest {

struct Promoted {
  std::vector<std::string> roots;  // the names of the buffers and arrays
  std::optional<Line> line;        // of a loop that updated one, or else of one that read it
};

// Keeps each element that a loop names in every pass in a variable, wherever the terms can make that right.
// Other schedules begin with this, since a sum in memory hides what a loop computes.
Promoted PromoteElements(Scheduling& scheduling, bool takes_reads = true);

}  // namespace clgauge::source::nest
