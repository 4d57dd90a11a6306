#pragma once

#include <vector>

#include "model/run.h"

namespace clgauge {

// For each of a user's descriptions with several variants: which is the fastest, and by how much.
std::vector<FamilyAnswer> NameWinners(const Run& run);

}  // namespace clgauge
