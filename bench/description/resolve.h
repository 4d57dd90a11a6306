#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "description/description.h"
#include "execute/device_context.h"
#include "model/workload.h"

namespace clgauge {

// One variant of a description at a point, which has a value for each axis, and may have one for any knob.
// Builds the programs, to learn their arguments' types. The problem is the same for all variants and knobs,
// unless the first variant cannot run with the knobs' first values.
//
// Throws DescriptionError for a mistake, opencl::BuildFailure for a program that does not build, and
// Unsupported for a combination that cannot be launched or breaks a requirement.
Workload Resolve(const Description& description, const Point& at, const std::string& variant,
                 DeviceContext& context);

// The files that a description reads at any of its points, itself included, as far as they can be found
// without a compiler. Throws DescriptionError for a source that is missing.
std::vector<std::filesystem::path> InputFiles(const Description& description);

// All sources, headers and data files of a workload.
std::vector<std::filesystem::path> InputFiles(const Workload& workload);

}  // namespace clgauge
