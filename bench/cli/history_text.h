#pragma once

#include <string>
#include <vector>

#include "support/table.h"
#include "tracking/history.h"

namespace clgauge::cli {

// As a table, Markdown or JSON. Only JSON lists every row of a large event, and the files left out.
std::string FormatHistories(const std::vector<tracking::History>& histories,
                            const std::vector<std::string>& left_out, Format format);

}  // namespace clgauge::cli
