#pragma once

#include "model/program.h"
#include "source/frontend/unit.h"

namespace clgauge::source {

enum class Unrolling { kKept, kDropped };  // what becomes of #pragma unroll

// The program as one text, without the user's macros. #line marks keep each token at its line. OpenCL's own
// macros stay, since drivers give them different values.
Program Expand(const Unit& unit, Unrolling unrolling);

}  // namespace clgauge::source
