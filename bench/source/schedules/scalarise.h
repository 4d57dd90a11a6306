#pragma once

#include "source/nest/dependence.h"
#include "source/schedules/distribute.h"
#include "source/schedules/scheduling.h"

namespace clgauge::source::nest {

// Leaves only numbers among what differs between lanes, as far as it can. A pointer becomes an index into its
// buffer, a struct or a vector becomes its parts, and a private array gets a column for each lane.
Block Scalarise(Scheduling& scheduling, Block body, const Axis& lanes, const std::map<Expr, Axes>& seeds);

// Gives these private arrays of numbers one more dimension, the last, in which each work-item has its own
// place.
Block WithColumns(Block body, const std::set<Expr>& arrays, const Axis& columns, Space space);

// A place as an element of its whole buffer or array, seen as an array of the place's type.
struct Flat {
  Expr root;
  Expr pointer;  // to its start
  Polynomial index;
};

// Declines where the place does not start from a variable, or lies between two such elements.
Flat Flatten(const Expr& place);

// The name of a conversion such as convert_int_sat or as_float4, for another number of lanes.
std::string FunctionFor(const Expr& call, std::int64_t lanes);

}  // namespace clgauge::source::nest
