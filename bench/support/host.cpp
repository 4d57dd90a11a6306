#include "support/host.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>

#include <sched.h>
#include <unistd.h>

#include "support/text.h"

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

std::string HostCpuModel() { return CpuModelIn("/proc/cpuinfo"); }

std::string CpuModelIn(const fs::path& cpuinfo) {
  if (std::string name = ValueIn(cpuinfo, "model name"); !name.empty()) return name;
  const std::string part = ValueIn(cpuinfo, "CPU part");
  return part.empty() ? "" : "Arm " + ValueIn(cpuinfo, "CPU implementer") + " part " + part;
}

std::set<int> AllowedCpus() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::set<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cpus.insert(cpu);
  }
  return cpus;
}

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

Environment SteadyTimingEnvironment() {
  // Unpinned, two of PoCL's threads can share one core for a whole process. POCL_AFFINITY pins thread i
  // to CPU i whatever this process may use, so a restricted set gets only the right number of threads.
  const std::set<int> cpus = AllowedCpus();
  if (cpus.empty()) return {};
  const auto count = std::ssize(cpus);
  Environment settings;
  if (*cpus.rbegin() == count - 1) settings["POCL_AFFINITY"] = "1";
  if (count < sysconf(_SC_NPROCESSORS_ONLN)) settings["POCL_MAX_PTHREAD_COUNT"] = std::to_string(count);
  std::erase_if(settings, [](const auto& setting) { return std::getenv(setting.first.c_str()) != nullptr; });
  return settings;
}

}  // namespace clgauge
