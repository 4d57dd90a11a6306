#pragma once

#include "analysis/diagnose/diagnosis.h"
#include "runner/client.h"
#include "source/client.h"

namespace clgauge::analysis {

struct DiagnoseSettings {
  double budget_seconds = 20;
  bool measures_ceilings = true;
  Progress progress = [](std::string_view) {};
};

// Times the workload, counts what its kernels do, and tries the experiments of each cause that the counts
// leave open.
Diagnosis Diagnose(Worker& worker, source::FrontEnd& front_end, Workload workload,
                   const DiagnoseSettings& settings);

}  // namespace clgauge::analysis
