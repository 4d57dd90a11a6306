#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "source/nest/definitions.h"
#include "source/nest/form.h"

namespace clgauge::source::nest {

// Whether an expression names nothing that a statement declares or changes, and reads no memory.
bool IsInvariant(const Expr& expression, const Stmt& within);

// The values of a counter: from `first`, by `step`, while they are below `limit`. All three are invariant,
// and have the counter's type. A step is above 0 if it is a constant, and may be anything if it is not.
struct Range {
  Expr first;
  Expr limit;
  Expr step;
};

// Nothing unless the loop counts up in an integer of 32 bits or more. It may still have a break.
std::optional<Range> RangeOf(const Stmt& loop);

// Nothing unless the source shows it, breaks aside.
std::optional<std::int64_t> PassesOf(const Stmt& loop, const Definitions& definitions);

// A variable that a loop only adds to, or only takes the least or the greatest of.
struct Reduction {
  Expr variable;
  std::string function;  // "+", or the built-in: "min", "fmax"

  Expr Combine(const Expr& one, const Expr& other) const;
  // What a partial result can start from, where the variable is still to be combined with it.
  Expr Start() const;
  bool Rounds() const;  // whether the order matters
};

bool IsReducing(const Expr& operation);  // whether it is such a function of two operands

// All the variables that a loop hands from pass to pass. Nothing if one of them is no reduction.
std::optional<std::vector<Reduction>> ReductionsOf(const Stmt& loop);

}  // namespace clgauge::source::nest
