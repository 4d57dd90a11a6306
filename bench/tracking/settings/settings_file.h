#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "tracking/settings/settings.h"

namespace clgauge::tracking {

// Reads a clgauge.toml. Throws UsageError, with `origin` and the line, for an unknown key or a value of the
// wrong type.
Settings ParseSettings(std::string bytes, std::string_view origin);

Settings ReadSettings(const std::filesystem::path& file);

}  // namespace clgauge::tracking
