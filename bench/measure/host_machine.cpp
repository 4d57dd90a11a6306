#include "measure/host_machine.h"

#include <algorithm>

#include <benchmark/benchmark.h>
#include <fmt/chrono.h>

#include "results/keys.h"
#include "support/host.h"
#include "support/version.h"

namespace clgauge {

Device HostAsDevice() {
  Device host{.type = DeviceType::kCpu};
  for (const benchmark::CPUInfo::CacheInfo& cache : benchmark::CPUInfo::Get().caches) {
    host.cache_bytes = std::max(host.cache_bytes, static_cast<std::size_t>(cache.size));
  }
  return host;
}

results::Fields DescribeRun(const Device& device) {
  namespace key = results::context_key;
  const benchmark::CPUInfo& cpu = benchmark::CPUInfo::Get();
  const Version& version = BuiltVersion();
  results::Fields context;
  context.Set(key::kDate, fmt::format("{:%FT%T}+00:00", fmt::gmtime(std::time(nullptr))));
  context.Set(key::kCpuCount, static_cast<double>(cpu.num_cpus));
  context.Set(key::kCpuModel, HostCpuModel());
  context.Set("mhz_per_cpu", std::round(cpu.cycles_per_second / 1e6));
  context.Set("cpu_scaling_enabled", cpu.scaling == benchmark::CPUInfo::ENABLED);
  context.Set(key::kPlatform, device.platform);
  context.Set(key::kDevice, device.name);
  context.Set(key::kDeviceType, std::string(ToString(device.type)));
  context.Set(key::kDriver, device.driver);
  context.Set(key::kComputeUnits, static_cast<double>(device.compute_units));
  context.Set(key::kVersion, std::string(version.number));
  context.Set(key::kFormat, std::string(results::kFormatVersion));
  if (!version.commit.empty()) {
    context.Set(key::kCommit, std::string(version.commit));
    context.Set(key::kDirty, version.dirty);
  }
  return context;
}

}  // namespace clgauge
