#pragma once

#include <optional>
#include <vector>

#include "source/schedules/distribute.h"

namespace clgauge::source::nest {

// What a tile of work-items does far from the edges of its data.
struct Interior {
  Expr condition;  // the same for the whole tile
  Block body;      // without the clamps and the tests of bounds that the condition settles
};

// A bound that is a constant is taken for a lower one, and any other for an upper one. Nothing if there is no
// more to settle than the body's guard. Clamps are only looked at if they differ along `lanes`.
std::optional<Interior> InteriorOf(const Block& body, const std::vector<Axis>& tile, const Expr& lanes);

}  // namespace clgauge::source::nest
