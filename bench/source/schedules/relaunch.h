#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "source/schedules/scheduling.h"

// The launch is the outermost loops of the nest. These split them, and bind the parts anew.
namespace clgauge::source::nest {

// Where a work-item of the original lies in one dimension, counted from the launch's offset: at `first +
// within`. Both are ints, over the new launch's ids and over counters that the schedule binds to loops or
// lanes.
struct Position {
  Expr first;
  Expr within = 0;
  std::int64_t span = 1;      // `first` is a multiple of it, and `within` lies below it
  bool may_overshoot = true;  // whether it can lie past the launch's end
};

// The original's work-item, in terms of a position in each of its dimensions.
struct Renumbered {
  Block body;   // to be run only where `inside` holds
  Expr inside;  // that the positions lie within the original launch
};

// Replaces the work-item functions. Offsets and sizes become arguments, so the new launch has no offset.
// Where the kernel asks about its groups, their size becomes a condition.
Renumbered Renumber(Scheduling& scheduling, Block body, const std::vector<Position>& positions);

Expr Id(const char* function, std::size_t dimension);  // of the new launch, as an int

// `if (condition) body`, joined with the body's own guard where that is all it does.
Block Guarded(const Expr& condition, Block body);

// A body that begins with harmless declarations, and then has all the rest under one condition.
struct GuardedBody {
  Block declarations;
  Expr guard;  // true if there is none
  Block core;
};
GuardedBody SplitGuard(Block body);

// Sets the rule: so many work-items in each dimension, rounded up to groups of this size.
void LaunchAs(Scheduling& scheduling, const std::vector<contract::Expression>& items, const Extent& local);

// The same work-items in groups of another size, with the original's dimension d as the dimension order[d].
void Rebind(Scheduling& scheduling, Extent local, std::vector<std::size_t> order = {0, 1, 2});

// A work-item's number in its group, and the size of the group, as ints.
std::pair<Expr, Expr> PlaceInGroup(Scheduling& scheduling);

std::int64_t FreeLocalBytes(const Scheduling& scheduling);  // that the kernel leaves of the device's

// Declines a kernel whose work-items cannot be put into other groups.
void RequireFreeWorkItems(const Kernel& kernel);

}  // namespace clgauge::source::nest
