#pragma once

#include "description/description.h"
#include "execute/device_context.h"
#include "model/family.h"

// Both build the user's program, and throw UsageError for what cannot be used at any of their points.
// The context must outlive the family.
namespace clgauge {

// One variant, `opencl`, at every combination of the axes. Each may need a build, so it reports progress.
Family MakeFamily(const Description& description, DeviceContext& context,
                  const std::function<void()>& planned_point);

}  // namespace clgauge
