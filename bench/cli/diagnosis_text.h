#pragma once

#include <string>

#include "custom/evidence.h"
#include "support/table.h"

namespace clgauge::cli {

// The experiments and the causes that they show. The kernel as written must have been timed.
std::string DiagnosisText(const custom::Evidence& evidence, Format format);

}  // namespace clgauge::cli
