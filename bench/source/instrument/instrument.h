#pragma once

#include <string>

#include "source/frontend/unit.h"
#include "source/probes.h"

namespace clgauge::source {

// A program in which this kernel counts what it does. Its other kernels do nothing.
Instrumented Instrument(const Unit& unit, const std::string& kernel);

}  // namespace clgauge::source
