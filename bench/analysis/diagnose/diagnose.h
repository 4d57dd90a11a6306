#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "analysis/diagnose/diagnosis.h"
#include "runner/client.h"
#include "source/client.h"

namespace clgauge::analysis {

struct DiagnoseSettings {
  double budget_seconds = 20;
  double timeout_seconds = 20;  // the worker's, which is shortened as the budget runs out
  bool measures_ceilings = true;
  // It was lifted out of a program, whose profile knows what builds and transfers cost.
  bool is_captured = false;
  // Makes a change of the workload, or throws Unsupported.
  std::function<Changed(const Experiment&, const Workload&)> apply =
      [](const Experiment& experiment, const Workload& workload) { return experiment.apply(workload); };
  Progress progress = [](std::string_view) {};
};

// Times the workload, counts what its kernels do, finds what limits them, and tries the experiments of each
// cause that the counts leave open.
Diagnosis Diagnose(Worker& worker, source::FrontEnd& front_end, Workload workload,
                   const DiagnoseSettings& settings);

// As a compiler would name the file: from the current folder if it lies below, and else in full.
std::string PathToOpen(const std::filesystem::path& file);

}  // namespace clgauge::analysis
