#pragma once

#include "description/plan.h"

namespace clgauge {

// Adds a buffer and its type to a plan that has its schedules. Throws DescriptionError.
void AddBuffer(const BufferEntry& entry, const Description& description, Evaluator& evaluator, Plan& plan);

}  // namespace clgauge
