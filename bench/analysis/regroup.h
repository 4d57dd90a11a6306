#pragma once

#include <array>
#include <string>
#include <vector>

#include "description/plan.h"

namespace clgauge {

struct GroupShape {
  std::string name;
  std::array<Extent, 3> local;  // for launches of one, two and three dimensions; empty: the driver chooses
};

const std::vector<GroupShape>& GroupShapes();

// The plan's launches in groups of this shape, wherever that cannot change what they compute. A global size
// that the shape does not divide is rounded up, behind a wrapper that stops the added work-items: so the
// kernel needs no bounds check of its own. Throws Unsupported if no launch changes.
Method Regroup(const Plan& plan, const GroupShape& shape, const Device& device);

}  // namespace clgauge
