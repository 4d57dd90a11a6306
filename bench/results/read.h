#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

#include "results/document.h"

namespace clgauge::results {

// Input past these limits is refused.
inline constexpr std::size_t kMostDocumentBytes = 1'000'000'000;
inline constexpr int kMostNesting = 64;

// Reads a Google Benchmark result of any version and any project. Throws UsageError, naming `origin` and
// the cause, for what is cut short or is no result. A result without rows is not an error here.
// Members that are null, arrays or objects are dropped, but for the caches, which become one line of text. A
// time that is no finite number reads as zero.
Document ParseDocument(std::string_view bytes, std::string_view origin);

Document ReadDocument(const std::filesystem::path& file);

}  // namespace clgauge::results
