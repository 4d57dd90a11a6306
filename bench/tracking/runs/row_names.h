#pragma once

#include <string>
#include <vector>

#include "results/document.h"
#include "tracking/settings/rules.h"

namespace clgauge::tracking {

// The name under which each of the document's rows is tracked: its present one, by the rules. Benchmarks that
// share a name become "NAME", "NAME #2" and so on.
std::vector<std::string> UniqueNames(const results::Document& document, const Rules& rules = {});

}  // namespace clgauge::tracking
