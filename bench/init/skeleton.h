#pragma once

#include <string>
#include <vector>

#include "source/facts.h"

namespace clgauge {

struct SkeletonRequest {
  std::vector<std::string> files;    // as the description is to name them
  std::string options;               // for the compiler
  std::vector<std::string> kernels;  // in the order that they are to run; none for all
};

// The text of a description, with kBlank for each value that the source does not show. Throws UsageError if a
// kernel is missing.
std::string WriteSkeleton(const SkeletonRequest& request, const std::vector<source::KernelFacts>& kernels);

}  // namespace clgauge
