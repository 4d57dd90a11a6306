#include "tracking/runs/machine.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "results/keys.h"
#include "support/units.h"

namespace clgauge::tracking {

namespace key = results::context_key;

Machine::Machine(const results::Fields& context)
    : platform(context.Text(key::kPlatform)),
      device(context.Text(key::kDevice)),
      cpu_count(context.Text(key::kCpuCount)) {
  if (!context.Text(key::kCpuModel).empty()) cpu = context.Text(key::kCpuModel);
  if (!context.Has(key::kVersion)) caches = context.Text(key::kCpuCaches);
  if (!context.Text(key::kBoard).empty()) board = context.Text(key::kBoard);
  // A CPU device reports a share of whatever memory the host has to spare.
  if (context.Text(key::kDeviceType) != "cpu") memory_bytes = context.Number(key::kMemoryBytes);
}

bool Machine::Matches(const Machine& other) const {
  constexpr double kReservedShare = 0.1;  // drivers keep back more or less of a card's memory
  const auto agree = [](const auto& one, const auto& another) { return !one || !another || one == another; };
  const bool memory_agrees = !memory_bytes || !other.memory_bytes ||
                             std::abs(*memory_bytes - *other.memory_bytes) <=
                                 kReservedShare * std::max(*memory_bytes, *other.memory_bytes);
  return platform == other.platform && device == other.device && cpu_count == other.cpu_count &&
         (cpu && other.cpu ? cpu == other.cpu : agree(caches, other.caches)) && agree(board, other.board) &&
         memory_agrees;
}

int Machine::Detail() const { return (cpu ? 1 : 0) + (board ? 1 : 0) + (memory_bytes ? 1 : 0); }

std::vector<std::string> Machine::Traits() const {
  return {platform, board.value_or(""), memory_bytes ? FormatBytes(*memory_bytes) : "",
          cpu.value_or(caches.value_or("")), cpu_count.empty() ? "" : cpu_count + " CPUs"};
}

bool IsOptionalMachineKey(std::string_view name) {
  return name == key::kBoard || name == key::kMemoryBytes || name == key::kCpuCaches ||
         name == key::kCpuModel;
}

std::vector<std::vector<std::size_t>> GroupByKind(const std::vector<Machine>& machines) {
  std::vector<std::size_t> order(machines.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) { return machines[at].Detail(); });

  using Kind = std::vector<std::size_t>;  // its first member stands for it
  std::vector<Kind> kinds;
  for (const std::size_t at : order) {
    const auto matches = [&](const Kind& kind) { return machines[kind[0]].Matches(machines[at]); };
    const bool is_ambiguous = std::ranges::count_if(kinds, matches) > 1;
    const auto home = std::ranges::find_if(kinds, [&](const Kind& kind) {
      return matches(kind) && (!is_ambiguous || machines[kind[0]].Detail() == machines[at].Detail());
    });
    (home == kinds.end() ? kinds.emplace_back() : *home).push_back(at);
  }
  for (Kind& kind : kinds) std::ranges::sort(kind);
  std::ranges::sort(kinds);
  return kinds;
}

}  // namespace clgauge::tracking
