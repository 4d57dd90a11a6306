#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "model/run.h"
#include "results/document.h"

// A run under the keys of the result file, which docs/results.md describes.
namespace clgauge {

struct DocumentOptions {
  std::string time_unit = "us";
  results::Fields context;  // the user's own
  bool has_aggregates_only = false;
};

// The repetitions that one process has measured of a row, and their aggregates if there are several.
std::vector<results::Row> DocumentRows(const Run& run, std::size_t row, std::size_t process,
                                       const DocumentOptions& options);

results::Document DocumentOf(const Run& run, const DocumentOptions& options);

}  // namespace clgauge
