#pragma once

#include "source/nest/form.h"

namespace clgauge::source::nest {

// Computes an index or a pointer that a counting loop advances in each pass from the counter, so that
// Definitions can see through it.
Block WithoutInductions(Block block);

}  // namespace clgauge::source::nest
