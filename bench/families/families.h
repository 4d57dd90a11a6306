#pragma once

#include <vector>

#include "model/family.h"

namespace clgauge::families {

// In the order of CLGAUGE_FAMILIES, from which the build writes this function. Each name there has a file
// in this folder that defines `Family clgauge::families::NAME::Describe()`.
const std::vector<Family>& All();

}  // namespace clgauge::families
