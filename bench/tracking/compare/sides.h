#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tracking/runs/measurements.h"

namespace clgauge::tracking {

struct Sides {
  Measurements before;
  Measurements after;
  std::vector<std::string> warnings;
};

// Each path is a result, or a folder of them. NEW is from one kind of machine. Of a folder as OLD, which may
// be a whole store, only the runs on that kind count. Throws UsageError for sides that cannot be compared.
Sides LoadSides(const std::filesystem::path& old_path, const std::filesystem::path& new_path,
                const Rules& rules);

}  // namespace clgauge::tracking
