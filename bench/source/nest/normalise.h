#pragma once

#include <cstdint>

#include "source/nest/form.h"

// What makes kernels that compute alike look alike.
namespace clgauge::source::nest {

// To the end of some block, as `return`, `continue` and the `break` of a switch go.
Stmt Jump(std::int64_t label);

// The block that ends at this label, with branches in place of the jumps to it.
Block WithoutJumps(Block block, std::int64_t label);

// Declares each variable where its value begins, gives loops their counters, and removes dead code.
Block Normalised(Block block);

// With constants folded, unless a macro names them, and without the loops of one pass or none.
Block Simplified(Block block);

// Without the variables that nothing reads, and the branches that do nothing or cannot be taken.
Block WithoutDeadCode(Block block);

}  // namespace clgauge::source::nest
