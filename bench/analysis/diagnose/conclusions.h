#pragma once

#include <vector>

#include "analysis/diagnose/diagnosis.h"

namespace clgauge::analysis {

// Turns the trials and the other measurements of a diagnosis into its findings and dismissals. The subjects
// are the kernels that had experiments, the slowest first.
void Conclude(const Workload& workload, const std::vector<Subject>& subjects, Diagnosis& diagnosis);

}  // namespace clgauge::analysis
