#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "contract/identity.h"
#include "layer/format/capture.h"
#include "model/step.h"
#include "profile/empty_caches.h"
#include "profile/profile.h"

namespace clgauge::profile {

// What was not the same in all launches of a kernel.
struct Varied {
  std::vector<std::size_t> arguments;  // values, or the sizes of buffers and of local memory
  bool global = false;
  bool local = false;
  bool offset = false;
  bool program = false;  // a kernel of its name was also built from another source or with other options
};

// A launch as a description, which has been replayed.
struct DescribedLaunch {
  std::filesystem::path description;
  Extent global;
  Extent local;
  double seconds = 0;     // that it took in the program; 0 if that is not known
  double share = 0;       // of its CapturedKernel's time, which launches like it took
  std::size_t bytes = 0;  // of its buffers
  bool changes_memory = false;
};

// A kernel of one program. Kernels of several programs may share a name.
struct CapturedKernel {
  std::string name;
  std::optional<std::string> device;      // for --device; nothing if clgauge sees no such device
  double share = 0;                       // of the time of all kernels of that name
  std::vector<DescribedLaunch> launches;  // the largest share first; none, for one of the next two reasons
  layer::Obstacle obstacle = layer::Obstacle::kNone;
  std::string error;
  Varied varied;
  // As the layer will compute it. Nothing if it cannot tell which files the source includes, so that no tuned
  // kernel can stand in.
  std::optional<contract::Identity> identity;
  std::vector<std::string> binaries;  // for its contract
};

// The folder of --capture. Until this is destroyed it has a hidden folder for the layer's snapshots, so that
// the program's data is written nowhere else. One run captures all:
//   CaptureFolder folder(path, only);
//   const Profile profile = Summarise(Record({.program = program, .environment = folder.environment()}));
//   for (const CapturedKernel& kernel : folder.Describe(profile)) ...
class CaptureFolder {
 public:
  // Makes the folder. `only` names the kernels to capture, or is empty for all. Throws UsageError if the
  // folder exists and is not empty.
  CaptureFolder(std::filesystem::path folder, std::vector<std::string> only);
  ~CaptureFolder();
  CaptureFolder(const CaptureFolder&) = delete;
  CaptureFolder& operator=(const CaptureFolder&) = delete;

  // For the run.
  Environment environment() const;

  // Writes the descriptions, and takes about a second for each. The costliest kernel comes first. `profile`
  // is of that run or, better, of an earlier one with the user's own caches: the binaries that the program
  // loaded or fetched there are taken to stand for the sources that it built in their places.
  std::vector<CapturedKernel> Describe(const Profile& profile);

 private:
  std::filesystem::path folder_;
  std::vector<std::string> only_;
  std::filesystem::path snapshots_;
  std::optional<EmptyCaches> caches_;
};

}  // namespace clgauge::profile
