#pragma once

#include "model/case.h"
#include "model/workload.h"

namespace clgauge {

// Loads the library, once in a process. Throws Error if that fails.
OnHost HostStepOf(const HostCall& call, const HostLibrary& library);

}  // namespace clgauge
