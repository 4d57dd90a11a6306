#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tracking/runs/measurements.h"

namespace clgauge::tracking {

// The .json files in a folder and below it, sorted, without hidden ones. A file stands for itself.
// Throws UsageError if `path` cannot be read.
std::vector<std::filesystem::path> ResultFiles(const std::filesystem::path& path);

struct LoadedFile {
  std::filesystem::path file;
  Measurements measurements;
  double date = 0;
  std::string fault;  // why the file cannot be read, with its name; empty if it can
};

enum class Privacy { kAsWritten, kAnonymised };

// Reads them in parallel, and returns them in the order of their dates.
std::vector<LoadedFile> LoadFiles(const std::vector<std::filesystem::path>& files, const Rules& rules,
                                  Privacy privacy = Privacy::kAsWritten);

}  // namespace clgauge::tracking
