#pragma once

#include "model/case.h"

namespace clgauge {

// Throws Unsupported if the case's buffers or groups are beyond the device, or beyond the memory that this
// process may use. Allocates nothing.
void RequireFit(const Case& described, const Device& device);

}  // namespace clgauge
