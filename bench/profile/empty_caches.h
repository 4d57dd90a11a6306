#pragma once

#include <filesystem>

#include "support/files.h"
#include "support/process.h"

namespace clgauge::profile {

// Libraries keep binaries between runs, and a binary has no source to capture. This gives a run an empty
// cache folder, and a home folder that links to all of the user's but for .cache. The drivers' caches stay in
// sight, and so do those with large files, which hold downloads.
class EmptyCaches {
 public:
  EmptyCaches();

  // Moves what the program has made directly in its home folder to the real one.
  ~EmptyCaches();

  const Environment& environment() const { return environment_; }

 private:
  ScratchDirectory scratch_;
  std::filesystem::path real_home_;
  Environment environment_;
};

}  // namespace clgauge::profile
