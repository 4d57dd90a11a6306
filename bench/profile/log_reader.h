#pragma once

#include <filesystem>
#include <set>

#include "profile/recording.h"

namespace clgauge::profile {

// Adds the logs in `folder` to a recording that has its exit and its wall time. A log that is cut short or
// damaged counts as a lost process. `openings` are DriverWatch's moments, counted from the run's start.
void ReadLogs(const std::filesystem::path& folder, std::set<Nanoseconds> openings, Recording& recording);

}  // namespace clgauge::profile
