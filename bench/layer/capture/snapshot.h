#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "layer/format/capture.h"
#include "layer/objects/footprint.h"
#include "layer/objects/launch.h"

namespace clgauge::layer {

// One launch, with its memory as it was before and after. It must live until the chain has ended.
class Snapshot {
 public:
  Snapshot(const Launch& launch, const KernelObject& object, Footprint footprint, std::uint64_t signature);

  void ReadBefore(Chain& chain) { Read(before_, chain); }
  void ReadAfter(Chain& chain) { Read(after_, chain); }

  // The rest are for when the chain has ended.
  bool has_changed_nothing() const { return before_ == after_; }

  // Into a new folder. Leaves none if it fails, so as not to keep the disk full for the program.
  bool Write(const std::string& folder);

 private:
  void Read(std::vector<std::string>& contents, Chain& chain) const;

  std::vector<Region> regions_;
  LaunchRecord record_;
  std::vector<std::string> before_;  // one for each region
  std::vector<std::string> after_;
};

}  // namespace clgauge::layer
