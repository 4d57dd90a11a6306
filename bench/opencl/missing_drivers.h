#pragma once

#include <string>
#include <vector>

namespace clgauge::opencl {

// Looks at what the ICD loader looks at, which fails silently. Gives a sentence, with the fix, for each
// reason why a driver may be invisible.
std::vector<std::string> FindMissingDrivers();

}  // namespace clgauge::opencl
