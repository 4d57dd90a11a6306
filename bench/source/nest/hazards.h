#pragma once

#include <optional>
#include <string>

#include "source/nest/form.h"

// In a kernel without races, work-items are independent between two barriers, but for atomics: they may run
// in any order, or in lockstep. Real kernels break that rule.
namespace clgauge::source::nest {

// Declines a kernel that counts on a warp's lockstep, waits for other work-items, uses fences or sub-groups,
// or reads an element that its neighbour writes.
void RequireIndependentWorkItems(const Kernel& kernel);

// The first of those alone. Any other shape of its loops can change where the lanes of a warp meet again.
void RequireNoLockstep(const Kernel& kernel);

// Why the work-items of a group must stay together: "barriers" or "local memory".
std::optional<std::string> CooperationIn(const Kernel& kernel);

// Whether it asks for a local id or size, a group's id, or their number.
bool AsksAboutGroups(const Kernel& kernel);

}  // namespace clgauge::source::nest
