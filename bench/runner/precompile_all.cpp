#include "runner/precompile_all.h"

#include <algorithm>
#include <atomic>
#include <future>

#include "support/host.h"
#include "support/terminal.h"

namespace clgauge {
namespace {

std::vector<std::vector<RowToMeasure>> ByFamily(const std::vector<PlannedRow>& rows) {
  std::vector<std::vector<RowToMeasure>> families;
  for (const PlannedRow& row : rows) {
    if (families.empty() || families.back().back().id.family != row.family->name) families.emplace_back();
    families.back().push_back({.id = row.Id(), .has_default_point = row.has_default_point});
  }
  return families;
}

}  // namespace

void PrecompileAll(const std::vector<PlannedRow>& rows, Worker& worker, const WorkerSettings& settings) {
  constexpr std::size_t kFamiliesPerProcess = 3;  // fewer do not pay for starting a driver
  constexpr std::size_t kMostProcesses = 8;
  constexpr std::size_t kBytesPerProcess = std::size_t{1} << 30;  // for a compiler, and a GPU's context
  const std::vector<std::vector<RowToMeasure>> families = ByFamily(rows);
  const std::size_t memory = std::min(AvailableHostMemory(), worker.device().global_memory_bytes);
  const std::size_t processes = std::min({families.size() / kFamiliesPerProcess, kMostProcesses,
                                          AllowedCpus().size(), memory / kBytesPerProcess});
  if (processes < 2 || worker.device().is_simulator) return;

  ShowProgress(fmt::format("[compiling in {} processes]", processes));
  std::atomic<std::size_t> next = 0;
  const auto work = [&](Worker& own) {
    for (std::size_t i = next++; i < families.size(); i = next++) {
      if (!own.Precompile(families[i])) return;
    }
  };
  const auto help = [&] {
    try {
      // Pinned, the threads of several processes would compile on the same core.
      Worker helper(settings, OwnExecutable(), {{"POCL_AFFINITY", "0"}});
      work(helper);
    } catch (const UsageError&) {
      // The device may admit only one process. The first worker reports anything else.
    }
  };
  std::vector<std::future<void>> helpers(processes - 1);
  std::ranges::generate(helpers, [&] { return std::async(std::launch::async, help); });
  work(worker);
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace clgauge
