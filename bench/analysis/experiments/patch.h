#pragma once

#include <string>

#include "model/program.h"

namespace clgauge::analysis {

// The changes to a program's texts as a unified diff, for `patch -p1` in the description's folder.
std::string Patch(const Program& before, const Program& after, int context_lines = 3);

}  // namespace clgauge::analysis
