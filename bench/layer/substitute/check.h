#pragma once

#include <cstddef>

#include "contract/contract.h"
#include "layer/objects/launch.h"
#include "layer/objects/objects.h"

namespace clgauge::layer {

// What would run in place of a launch.
struct StandIn {
  std::size_t entry = 0;  // in the plan
  cl_program program = nullptr;
  const contract::Choice& choice;
};

// Launches the original. For a sample of the launches it first runs the original twice and the tuned kernel
// once, each on its own copies of the memory, and leaves clgauge the results if they are not all alike.
cl_int CheckAndPass(const Launch& launch, const KernelObject& object, const StandIn& stand_in);

}  // namespace clgauge::layer
