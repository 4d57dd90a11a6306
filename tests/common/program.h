#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/process.h"

namespace clgauge::test {

std::filesystem::path ProgramPath();
std::filesystem::path SourcePath();

// Runs the built clgauge as a user would.
Completed Clgauge(const std::vector<std::string>& arguments, const Environment& environment = {},
                  const std::filesystem::path& directory = {});

}  // namespace clgauge::test
