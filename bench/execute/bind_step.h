#pragma once

#include "execute/bound_steps.h"

namespace clgauge {

// Does all of a step's work that need not be repeated. The bindings must outlive the result.
BoundSteps::Step BindStep(const Step& step, const Bindings& bindings, const Memories& memories);

}  // namespace clgauge
