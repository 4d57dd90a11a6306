#pragma once

#include <filesystem>
#include <optional>

#include "model/device.h"
#include "opencl/session.h"
#include "support/process.h"

namespace clgauge::opencl {

// Compiled programs on disk, keyed on source with its includes, options, device and driver. An entry is
// checked before the driver sees it and written in one step, so damage and other processes do no harm.
class ProgramCache {
 public:
  // Under $XDG_CACHE_HOME/clgauge, or ~/.cache/clgauge.
  static std::filesystem::path DefaultFolder();

  ProgramCache(std::filesystem::path folder, const Device& device);

  // The built program. Nothing if its entry is absent, damaged, or refused by the driver.
  std::optional<cl::Program> Load(const Session& session, const Source& source) const;

  // Best called after a launch, when the binary holds what the driver compiled only then. Throws UsageError.
  void Store(const Source& source, const cl::Program& program) const;

  std::filesystem::path EntryFor(const Source& source) const;

 private:
  std::filesystem::path folder_;
  std::string device_identity_;
};

// Points the drivers' own compile caches at `folder`, in a process that is yet to start.
Environment DriverCacheEnvironment(const std::filesystem::path& folder);

}  // namespace clgauge::opencl
