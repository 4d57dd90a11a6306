#pragma once

#include <filesystem>
#include <vector>

#include "description/writer.h"
#include "profile/layer/capture_format.h"

namespace clgauge::profile {

// One of the layer's snapshots.
struct SavedLaunch {
  std::filesystem::path folder;
  LaunchRecord record;
};

// Those that are complete, and not plainly damaged.
std::vector<SavedLaunch> ReadSavedLaunches(const std::filesystem::path& snapshots);

// Gathers the included files, and asks the compiler of `context`, which may be null, what the arguments are.
// Throws Error if the source does not build by itself.
CapturedLaunch Resolve(const SavedLaunch& saved, DeviceContext* context);

}  // namespace clgauge::profile
