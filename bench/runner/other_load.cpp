#include "runner/other_load.h"

#include <array>
#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <sys/times.h>
#include <unistd.h>

#include "support/host.h"

namespace clgauge {
namespace {

double BusyTicks() {
  const std::set<int> allowed = AllowedCpus();
  double busy = 0;
  std::ifstream lines("/proc/stat");
  for (std::string line; std::getline(lines, line) && line.starts_with("cpu");) {
    if (line[3] == ' ') continue;  // the sum of all
    std::istringstream fields(line.substr(3));
    int cpu = 0;
    std::array<double, 8> ticks{};
    fields >> cpu;
    for (double& count : ticks) fields >> count;
    const auto [user, nice, system, idle, io_wait, irq, soft_irq, stolen] = ticks;
    if (allowed.contains(cpu)) busy += user + nice + system + stolen;
  }
  return busy;
}

double OthersSeconds() {
  tms own{};
  times(&own);
  const auto own_ticks = static_cast<double>(own.tms_utime + own.tms_stime + own.tms_cutime + own.tms_cstime);
  return (BusyTicks() - own_ticks) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

}  // namespace

OtherLoad::OtherLoad() : others_seconds_at_start_(OthersSeconds()) {}

std::optional<std::string> OtherLoad::Warning() const {
  constexpr double kShortestTelling = 1;  // seconds; the kernel counts in hundredths
  constexpr double kToleratedShare = 0.1;
  const auto cpus = static_cast<double>(AllowedCpus().size());
  const double busy_cpus = (OthersSeconds() - others_seconds_at_start_) / stopwatch_.Seconds();
  if (stopwatch_.Seconds() < kShortestTelling || busy_cpus < kToleratedShare * cpus) return std::nullopt;
  return fmt::format(
      "Other processes kept {:.1f} of {} CPUs busy during the run, so work on the CPU may look slow.",
      busy_cpus, cpus);
}

}  // namespace clgauge
