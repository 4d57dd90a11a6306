#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "description/writer.h"
#include "layer/format/capture.h"

namespace clgauge::profile {

// One of the layer's snapshots.
struct SavedLaunch {
  std::filesystem::path folder;
  layer::LaunchRecord record;
  layer::Nanoseconds duration = 0;  // 0 if it is not known
};

// What all processes have left of one kernel, from one program, on one model of device.
struct SavedKernel {
  layer::KernelRecord record;
  layer::LaunchStatistics statistics;
  std::vector<SavedLaunch> launches;

  double Nanoseconds() const;  // of all its launches, saved or not
};

// In the order of their first launches. What is incomplete or plainly damaged is left out.
std::vector<SavedKernel> ReadSavedKernels(const std::filesystem::path& snapshots);

// The source with its included files, as they were at the build. It uses `scratch`, which must be new.
Program ProgramOf(const layer::KernelRecord& kernel, const std::filesystem::path& scratch,
                  DeviceContext* context);

// Asks the compiler of `context`, which may be null, what the arguments are. Throws Error if the source does
// not build by itself.
CapturedLaunch Resolve(const SavedLaunch& saved, const std::string& kernel, Program program,
                       DeviceContext* context);

}  // namespace clgauge::profile
