#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/step.h"
#include "profile/layer/capture_format.h"
#include "profile/profile.h"

namespace clgauge::profile {

struct CapturedKernel {
  std::string name;
  std::filesystem::path description;  // empty if there is none, for one of the next two reasons
  Obstacle obstacle = Obstacle::kNone;
  std::string error;
  Extent global;
};

// The folder of --capture. Until this is destroyed it has a hidden folder for the layer's snapshots, so that
// the program's data is written nowhere else.
class CaptureFolder {
 public:
  // Makes the folder. Throws UsageError if it exists and is not empty.
  explicit CaptureFolder(std::filesystem::path folder);
  ~CaptureFolder();
  CaptureFolder(const CaptureFolder&) = delete;
  CaptureFolder& operator=(const CaptureFolder&) = delete;

  const std::filesystem::path& snapshots() const { return snapshots_; }

  // Writes a description for each kernel, or for those in `only`. The costliest comes first.
  std::vector<CapturedKernel> Describe(const Profile& profile, const std::vector<std::string>& only) const;

 private:
  std::filesystem::path folder_;
  std::filesystem::path snapshots_;
};

}  // namespace clgauge::profile
