#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "description/description.h"
#include "model/family.h"

namespace clgauge {

// Gives each setting to the descriptions that have its param. Throws UsageError.
std::vector<Description> ReadDescriptions(const std::vector<std::filesystem::path>& files,
                                          const std::vector<std::string>& settings);

// A family with the description's axes, points and variants, which is enough to plan its rows.
Family OutlineOf(const Description& description);

}  // namespace clgauge
