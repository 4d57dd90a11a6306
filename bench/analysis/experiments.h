#pragma once

#include <memory>
#include <vector>

#include "description/plan.h"
#include "model/family.h"

namespace clgauge {

// Ways to run a kernel without editing its source (experiment_names.h). One that is unsafe or would change
// nothing throws Unsupported, with the reason. Where the description has no check, each must give the
// result that the kernel gives as written.
std::vector<Variant> Experiments(const std::shared_ptr<const Plan>& plan, DeviceContext& context);

}  // namespace clgauge
