#pragma once

#include <filesystem>
#include <string_view>

#include "results/document.h"

namespace clgauge::tracking {

// Whether this key of a context names the host or the executable.
bool IsHostKey(std::string_view key);

// Takes the host's name and all local folders out of a result. Paths within `checkout` become relative to it;
// of any other, the file's name stays.
void Anonymise(results::Document& document, const std::filesystem::path& checkout = {});

}  // namespace clgauge::tracking
