#pragma once

#include <optional>
#include <string>
#include <vector>

namespace clgauge::tracking {

// The flag "--benchmark_filter=..." that selects exactly these rows. Nothing if it would be too long for
// Google Benchmark, or if there are none.
std::optional<std::string> FilterFlag(const std::vector<std::string>& rows);

// `flags` with that flag in place of their own filter. Unchanged where there is no such flag.
std::vector<std::string> WithOnlyRows(std::vector<std::string> flags, const std::vector<std::string>& rows);

}  // namespace clgauge::tracking
