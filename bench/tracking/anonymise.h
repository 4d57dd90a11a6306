#pragma once

#include <filesystem>

#include "results/document.h"

namespace clgauge::tracking {

// Takes out the keys in which Google Benchmark names the host and the executable.
void EraseHostKeys(results::Fields& context);

// Takes the host's name and all local paths out of a result. Paths within `checkout` become relative to it;
// of any other, the file's name stays.
void Anonymise(results::Document& document, const std::filesystem::path& checkout);

}  // namespace clgauge::tracking
