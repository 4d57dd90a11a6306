#pragma once

#include <string>

#include "analysis/evidence.h"
#include "support/table.h"

namespace clgauge::cli {

// The experiments and the causes that they show. The kernel as written must have been timed.
std::string DiagnosisText(const Evidence& evidence, Format format);

}  // namespace clgauge::cli
