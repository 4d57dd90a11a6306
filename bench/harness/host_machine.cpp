#include "harness/host_machine.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>

#include <benchmark/benchmark.h>
#include <fmt/chrono.h>

#include "results/keys.h"
#include "support/host.h"
#include "support/text.h"
#include "support/version.h"

namespace clgauge {
namespace {

namespace fs = std::filesystem;

// What follows `key` and the next colon, on the first line of a file that starts with it.
std::string ValueIn(const fs::path& file, std::string_view key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(key)) return Trim(line.substr(line.find(':', key.size()) + 1));
  }
  return "";
}

std::size_t LimitIn(const fs::path& file) {
  std::size_t limit = 0;
  return std::ifstream(file) >> limit ? limit : std::numeric_limits<std::size_t>::max();
}

}  // namespace

std::size_t AvailableHostMemory() {
  const std::string kilobytes = ValueIn("/proc/meminfo", "MemAvailable");
  std::size_t bytes = LimitIn("/sys/fs/cgroup/memory/memory.limit_in_bytes");
  if (!kilobytes.empty()) bytes = std::min<std::size_t>(bytes, std::stoull(kilobytes) * 1024);
  fs::path group = "/sys/fs/cgroup";
  bytes = std::min(bytes, LimitIn(group / "memory.max"));
  for (const fs::path& part : fs::path(ValueIn("/proc/self/cgroup", "0:")).relative_path()) {
    group /= part;
    bytes = std::min(bytes, LimitIn(group / "memory.max"));
  }
  return bytes;
}

opencl::Device HostAsDevice() {
  opencl::Device host{.type = opencl::DeviceType::kCpu};
  for (const benchmark::CPUInfo::CacheInfo& cache : benchmark::CPUInfo::Get().caches) {
    host.cache_bytes = std::max(host.cache_bytes, static_cast<std::size_t>(cache.size));
  }
  return host;
}

results::Fields DescribeRun(const opencl::Device& device) {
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
