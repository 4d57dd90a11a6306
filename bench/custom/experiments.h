#pragma once

#include <memory>
#include <vector>

#include "custom/plan.h"
#include "harness/family.h"

namespace clgauge::custom {

// Ways to run a kernel without editing its source (experiment_names.h). One that is unsafe or would change
// nothing throws Unsupported, with the reason. Where the description has no check, each must give the
// result that the kernel gives as written.
std::vector<Variant> Experiments(const std::shared_ptr<const Plan>& plan, Workbench& workbench);

}  // namespace clgauge::custom
