#pragma once

#include "layer/format/recipe.h"

namespace clgauge::layer {

// Reads each file that the recipe's build could include, from its source, options, headers and directory.
// Drivers differ in whether they look beside the including file and in the current folder before those of -I,
// so this takes a file from each of the three. It heeds neither conditions nor comments: too many files can
// only cost a match, and too few a result.
void ReadIncludes(Recipe& recipe);

}  // namespace clgauge::layer
