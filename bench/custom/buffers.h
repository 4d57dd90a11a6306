#pragma once

#include "custom/plan.h"

namespace clgauge::custom {

// Adds a buffer and its type to a plan that has its schedules. Throws Mistake.
void AddBuffer(const BufferEntry& entry, const Description& description, Calculator& calculator, Plan& plan);

}  // namespace clgauge::custom
