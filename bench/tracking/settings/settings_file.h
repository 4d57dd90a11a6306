#pragma once

#include <filesystem>

#include "tracking/settings/settings.h"

namespace clgauge::tracking {

// Reads a clgauge.toml. Throws UsageError, with the line, for an unknown key or a value of the wrong type.
Settings ReadSettings(const std::filesystem::path& file);

}  // namespace clgauge::tracking
