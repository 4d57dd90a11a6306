#pragma once

#include <filesystem>
#include <string_view>

#include "results/document.h"

namespace clgauge::results {

// Reads a Google Benchmark result of any version and any project. Throws UsageError, naming `origin` and
// the cause, for what is cut short or is no result. A result without rows is not an error here.
Document ParseDocument(std::string_view bytes, std::string_view origin);

Document ReadDocument(const std::filesystem::path& file);

}  // namespace clgauge::results
