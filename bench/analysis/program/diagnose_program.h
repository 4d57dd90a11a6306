#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/diagnose/diagnose.h"
#include "analysis/program/costly_kernels.h"

namespace clgauge::analysis {

struct DiagnosedKernel : CostlyKernel {
  std::optional<Diagnosis> diagnosis;  // of the launch that stands for most of its time
  std::string obstacle;                // why a captured kernel has none
};

struct ProgramDiagnosis {
  profile::Profile profile;
  std::vector<DiagnosedKernel> kernels;  // the costliest first
};

// Shares the budget among the program's costly kernels. Where its own two runs take over half of that, the
// kernels still get half. Throws as CostlyKernels does.
ProgramDiagnosis DiagnoseProgram(const profile::Invocation& program, const std::vector<std::string>& only,
                                 const WorkerSettings& worker, const DiagnoseSettings& settings);

// For the description of a captured launch: no cure may make a constant of what it says has varied.
DiagnoseSettings ForCapture(const Description& description, const Workload& workload,
                            DiagnoseSettings settings);

}  // namespace clgauge::analysis
