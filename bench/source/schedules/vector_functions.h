#pragma once

#include <cstdint>

#include "source/schedules/scalarise.h"
#include "source/schedules/scheduling.h"

// What OpenCL C lacks for vectors with masks, as functions that are added to the kernel. A mask is a vector
// of ints, -1 in the lanes that are on.
namespace clgauge::source::nest {

Expr LaneNumbers(Scheduling& scheduling, std::int64_t lanes,
                 std::int64_t stride = 1);  // 0, stride, 2 * stride...

Expr ReadRun(Scheduling& scheduling, const Expr& start, std::int64_t lanes);
Stmt WriteRun(Scheduling& scheduling, const Expr& start, const Expr& values);

// The elements `first + offsets` of a buffer or an array.
struct Elements {
  Flat flat;
  Expr first;
  Expr offsets;
};

// These use one wide access where the elements turn out to lie side by side. No other element of global
// memory is touched, and none outside of an array.
Expr Gather(Scheduling& scheduling, const Elements& elements, const Expr& mask);
Stmt Scatter(Scheduling& scheduling, const Elements& elements, const Expr& mask, const Expr& values);

// Of 32-bit integers by one scalar, for which CPUs have no instruction. Null without doubles.
Expr DivideLanes(Scheduling& scheduling, const Expr& dividends, const Expr& divisor);

Expr AllOn(Scheduling& scheduling, const Expr& mask);
Expr AnyOn(Scheduling& scheduling, const Expr& mask);

}  // namespace clgauge::source::nest
