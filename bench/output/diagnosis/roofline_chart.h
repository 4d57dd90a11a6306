#pragma once

#include <string>

#include "analysis/diagnose/diagnosis.h"

namespace clgauge::output {

// Each kernel's arithmetic rate over its operations for each byte, under the device's ceilings, as an SVG
// element. Empty unless some kernel both computes in floating point and moves data, and those ceilings are
// known.
std::string RooflineChart(const analysis::Diagnosis& diagnosis);

}  // namespace clgauge::output
