#pragma once

#include <cstddef>
#include <set>
#include <string>

#include "support/process.h"

namespace clgauge {

// "AMD EPYC 7R13 Processor", or "Arm 0x41 part 0xd0c" where there is no name. Empty where the system does not
// say.
std::string HostCpuModel();
std::string CpuModelIn(const std::filesystem::path& cpuinfo);

// The numbers of the CPUs that this process may use.
std::set<int> AllowedCpus();

// What this process can still take before it wakes the out-of-memory killer, in a container too.
std::size_t AvailableHostMemory();

// Settings that make a child's timings steadier, leaving out those that the user has made.
Environment SteadyTimingEnvironment();

}  // namespace clgauge
