#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "model/workload.h"
#include "runner/client.h"

namespace clgauge::analysis {

// What the driver tells of a built kernel. Nothing where it does not tell.
struct Resources {
  std::optional<std::size_t> local_bytes;    // of a group, with those of its arguments
  std::optional<std::size_t> private_bytes;  // of a work-item, outside its registers
  std::optional<std::size_t> registers;
  std::optional<std::size_t> spilled_bytes;
};

Resources ResourcesOf(Worker& worker, const Workload& workload, const std::string& kernel);

// From the log of a build with -cl-nv-verbose.
void ReadNvidiaLog(std::string_view log, const std::string& kernel, Resources& resources);

}  // namespace clgauge::analysis
