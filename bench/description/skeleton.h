#pragma once

#include <string>
#include <vector>

#include "description/inspector.h"

namespace clgauge {

struct SkeletonRequest {
  std::string source;                // as the description is to name it
  std::string options;               // for the compiler
  std::vector<std::string> kernels;  // none: all
};

// The text of a description, with kBlank for each value that neither the signatures nor the source shows.
// Throws UsageError if a kernel is missing.
std::string WriteSkeleton(const SkeletonRequest& request, const Inspector& inspector);

}  // namespace clgauge
