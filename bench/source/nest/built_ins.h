#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "source/nest/expr.h"

// What the built-in functions do.
namespace clgauge::source::nest {

enum class CallKind {
  kWorkItem,  // get_global_id and the like
  kExact,     // works lane by lane, and its vector form gives the same bits
  kRounded,   // works lane by lane, within OpenCL's bounds
  kPure,      // any other function of its arguments alone
  kLoad,      // vload4, read_imagef
  kStore,     // vstore4, write_imagef; and those with a second result, as sincos
  kAtomic,
  kUnknown,  // fences, sub-groups, asynchronous copies, printf and vendors' extensions
};

CallKind KindOfBuiltIn(std::string_view name);
CallKind KindOf(const Expr& call);
bool IsCall(const Expr& expression, CallKind kind);
bool Clamps(const Expr& expression);      // whether it calls clamp, min or max
bool HasEffects(const Expr& expression);  // whether it is itself a call that must stay a statement

// The operand that says which memory or image a call reads or writes. Null if there is none.
Expr MemoryOperandOf(const Expr& call);

Expr WorkItem(std::string function, std::size_t dimension);  // WorkItem("get_local_id", 0)

}  // namespace clgauge::source::nest
