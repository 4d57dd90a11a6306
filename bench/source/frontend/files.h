#pragma once

#include "support/embedded.h"

namespace clgauge {

// Clang's opencl-c-base.h, and instrument/runtime.cl.
const EmbeddedFiles& FrontEndFiles();

}  // namespace clgauge
