#include "support/host.h"

#include <fstream>

#include "support/text.h"

namespace clgauge {

std::string HostCpuModel() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    if (line.starts_with("model name")) return Trim(line.substr(line.find(':') + 1));
  }
  return "";
}

}  // namespace clgauge
