#pragma once

#include <filesystem>

#include "support/process.h"

namespace clgauge::profile {

struct Loading {
  Environment environment;
  std::filesystem::path loader_without_layers;  // the one that the program would have got, if it is such
  bool is_driver = false;                       // that library is no loader at all
  std::filesystem::path loader_in_front;        // empty if none was needed, or none was found
};

// The environment in which `program` loads the layer. It may refer to links that this makes in `scratch`.
// Throws UsageError if the layer is not installed.
Loading ArrangeLoading(const std::filesystem::path& program, const std::filesystem::path& scratch);

}  // namespace clgauge::profile
