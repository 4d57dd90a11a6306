#pragma once

#include <vector>

#include "tracking/history/history.h"

namespace clgauge::tracking {

// Finds the changes that several series saw: in the same row and direction, over ranges that overlap. Sets
// their `also_on` and `is_repeat`. The one that is reported stands if any of them does.
void MarkRepeats(std::vector<History>& histories);

}  // namespace clgauge::tracking
