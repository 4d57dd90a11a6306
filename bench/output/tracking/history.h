#pragma once

#include <string>
#include <vector>

#include "output/tracking/comparison.h"
#include "tracking/history/history.h"
#include "tracking/settings/settings.h"

namespace clgauge::output {

// As a table, Markdown or JSON. Only JSON lists the files left out.
std::string HistoriesText(const std::vector<tracking::History>& histories,
                          const std::vector<std::string>& left_out, const tracking::Project& project,
                          const Presentation& presentation);

}  // namespace clgauge::output
