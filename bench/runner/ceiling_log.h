#pragma once

#include <cstddef>
#include <set>

#include "model/run.h"

namespace clgauge {

std::set<Ceiling> AllCeilings();

// Takes in a row's latest measurement: its ceilings count towards the run's best. Rows of one problem are
// read side by side, so any that met a much lower ceiling than another of them loses its share.
void NoteCeilings(Run& run, std::size_t row);

}  // namespace clgauge
