#pragma once

#include "custom/description.h"
#include "harness/family.h"
#include "harness/workbench.h"

// Both build the user's program, and throw UsageError for what cannot be used at any of their points.
// The workbench must outlive the family.
namespace clgauge::custom {

// One variant, `opencl`, at every combination of the axes. Each may need a build, so it reports progress.
Family MakeFamily(const Description& description, Workbench& workbench,
                  const std::function<void()>& planned_point);

// The variants of experiments.h, at the first combination.
Family MakeExperimentFamily(const Description& description, Workbench& workbench);

}  // namespace clgauge::custom
