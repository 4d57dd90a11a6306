#pragma once

#include <string>
#include <vector>

#include "support/table.h"
#include "tracking/history/history.h"
#include "tracking/settings/settings.h"

namespace clgauge::output {

// As a table, Markdown or JSON. Only JSON lists every row of a long list, and the files left out.
std::string HistoriesText(const std::vector<tracking::History>& histories,
                          const std::vector<std::string>& left_out, const tracking::Project& project,
                          Format format);

}  // namespace clgauge::output
