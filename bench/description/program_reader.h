#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "execute/device_context.h"
#include "model/program.h"

namespace clgauge {

// Reads a user's files and all that they include. Their paths, and those of -I, are relative to `folder`.
// The device's compiler is asked what each `#include MACRO` names; without a context those are left out.
// Throws UsageError if one of the files cannot be read.
Program ReadProgram(const std::filesystem::path& folder, const std::vector<std::string>& files,
                    std::string_view options, DeviceContext* context);

}  // namespace clgauge
