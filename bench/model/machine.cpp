#include "model/machine.h"

#include <algorithm>
#include <cmath>

#include <benchmark/benchmark.h>

#include "support/host.h"

namespace clgauge {

Machine ThisMachine(const Device& device) {
  const benchmark::CPUInfo& cpu = benchmark::CPUInfo::Get();
  return {.device = device,
          .cpu_model = HostCpuModel(),
          .cpu_count = static_cast<std::size_t>(cpu.num_cpus),
          .cpu_megahertz = std::round(cpu.cycles_per_second / 1e6),
          .cpu_scales = cpu.scaling == benchmark::CPUInfo::ENABLED};
}

Device HostAsDevice() {
  Device host{.type = DeviceType::kCpu};
  for (const benchmark::CPUInfo::CacheInfo& cache : benchmark::CPUInfo::Get().caches) {
    host.cache_bytes = std::max(host.cache_bytes, static_cast<std::size_t>(cache.size));
  }
  return host;
}

}  // namespace clgauge
