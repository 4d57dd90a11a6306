#pragma once

#include "description/evaluator.h"
#include "model/workload.h"

namespace clgauge {

// With the fill that its contents ask for.
Buffer BufferOf(const WorkloadBuffer& buffer, const WorkloadProblem& problem);

// What an `expect` may name: the params, and each filled buffer. Without `inputs` those are empty.
Names NamesIn(const WorkloadProblem& problem, const Arrays* inputs);

}  // namespace clgauge
