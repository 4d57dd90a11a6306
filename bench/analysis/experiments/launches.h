#pragma once

#include <cstddef>
#include <string>
#include <variant>
#include <vector>

#include "model/workload.h"

// A kernel's part in a workload.
namespace clgauge::analysis {

// Pointers into the workload, in order. Without a kernel's name, all of its launches.
template <typename MaybeConstWorkload>
auto LaunchesOf(MaybeConstWorkload& workload, const std::string& kernel = "") {
  std::vector<decltype(std::get_if<Launch>(workload.procedure.steps.data()))> launches;
  for (auto& step : workload.procedure.steps) {
    auto* launch = std::get_if<Launch>(&step);
    if (launch != nullptr && (kernel.empty() || launch->kernel == kernel)) launches.push_back(launch);
  }
  return launches;
}

// That of the kernel's first launch, which must exist.
template <typename MaybeConstWorkload>
auto& ProgramOf(MaybeConstWorkload& workload, const std::string& kernel) {
  const std::string& name = LaunchesOf(workload, kernel).at(0)->program;
  return name.empty() ? workload.procedure.program : workload.procedure.other_programs.at(name);
}

// Of the buffer that an argument names; 0 for any other argument.
inline std::size_t BytesOf(const Workload& workload, const Argument& argument) {
  const auto* name = std::get_if<std::string>(&argument);
  for (const WorkloadBuffer& buffer : workload.AllBuffers()) {
    if (name != nullptr && buffer.name == *name) return buffer.bytes();
  }
  return 0;
}

}  // namespace clgauge::analysis
