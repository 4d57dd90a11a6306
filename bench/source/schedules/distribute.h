#pragma once

#include <cstdint>
#include <vector>

#include "source/nest/form.h"

// These take a body that stands for several independent work-items, and put the loops over those inside it. A
// variable that outlives such a loop is computed again where it is cheap, and else becomes an array.
namespace clgauge::source::nest {

struct Axis {
  Expr counter;  // an int that the body names
  std::int64_t count = 1;
};

// Takes the work-items through each uniform loop together, in unrolled loops. What does not depend on an axis
// is done once for all of it. The outermost axis comes first.
Block Jam(Block body, const std::vector<Axis>& tile);

// A whole group as one work-item: a loop over the group between each two barriers, which are left out.
// Declines where it cannot tell that all work-items reach a barrier together.
using RegionLoops = std::function<Block(Block region)>;  // puts the loops around one such region
Block Serialise(Block body, const std::vector<Axis>& group, const RegionLoops& loops);

}  // namespace clgauge::source::nest
