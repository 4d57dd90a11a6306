#include "measure/ceilings.h"

#include <array>

#include "measure/host_machine.h"
#include "results/keys.h"

namespace clgauge {
namespace {

namespace key = results::row_key;

constexpr std::array<std::string_view, 4> kTrafficNames{"read", "write", "copy", "triad"};
constexpr std::array<std::string_view, 2> kPrecisionNames{"f32", "f64"};

bool IsBeyondCaches(const Problem& problem, const Device& device) {
  std::size_t bytes = 0;
  for (const Buffer& buffer : problem.buffers) bytes += buffer.bytes();
  return bytes >= BeyondCacheBytes(device);
}

// A row that cannot even be described needs no ceiling; it reports its trouble when its turn comes.
results::Fields CeilingFieldsOf(const PlannedRow& row, const Device& device) try {
  const Work work = row.DescribeProblem(device).work;
  return work.traffic || work.precision ? CeilingFields(row.Describe(device), device) : results::Fields();
} catch (const Error&) {
  return {};
}

}  // namespace

results::Fields CeilingFields(const Case& described, const Device& device) {
  const auto& [problem, method] = described;
  const Work& work = problem.work;
  results::Fields fields;
  if (!method.has_ceiling || method.scope != Scope::kSteps) return fields;
  const auto add = [&](std::string_view field, std::string_view kind) {
    const std::string name = fmt::format("{}_{}", described.method.IsOnHost() ? "host" : "device", kind);
    fields.Set(field, name);
    if (work.sets_ceiling) fields.Set(key::kMeasuresCeiling, name);
  };
  if (work.traffic && IsBeyondCaches(problem, method.IsOnHost() ? HostAsDevice() : device)) {
    add(key::kMemoryCeiling, kTrafficNames.at(static_cast<std::size_t>(*work.traffic)));
    fields.Set(key::kMemoryBytes, method.traffic_bytes.value_or(work.bytes));
  }
  if (work.precision)
    add(key::kArithmeticCeiling, kPrecisionNames.at(static_cast<std::size_t>(*work.precision)));
  return fields;
}

std::set<std::string> NeededCeilings(const std::vector<PlannedRow>& rows, const Device& device) {
  std::set<std::string> needed;
  for (const PlannedRow& row : rows) {
    const results::Fields fields = CeilingFieldsOf(row, device);
    needed.insert({fields.Text(key::kMemoryCeiling), fields.Text(key::kArithmeticCeiling)});
  }
  needed.erase("");
  return needed;
}

std::map<std::string, PlannedRow> CeilingProbes(const std::vector<Family>& families, const Device& device) {
  std::map<std::string, PlannedRow> probes;
  for (const PlannedRow& row : PlanRows(families, device, {.filter = "/(tuned|tbb)/"})) {
    if (!row.DescribeProblem(device).work.sets_ceiling) continue;
    const std::string name = CeilingFieldsOf(row, device).Text(key::kMeasuresCeiling);
    if (!name.empty()) probes.try_emplace(name, row);
  }
  return probes;
}

}  // namespace clgauge
