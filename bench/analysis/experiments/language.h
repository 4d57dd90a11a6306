#pragma once

#include "model/device.h"
#include "runner/client.h"

namespace clgauge::analysis {

// The worker's device, with the version of OpenCL C that its driver takes by default. Clang needs that.
Device WithDefaultLanguage(Worker& worker);

}  // namespace clgauge::analysis
