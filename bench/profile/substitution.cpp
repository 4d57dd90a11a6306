#include "profile/substitution.h"

#include <algorithm>
#include <cstring>
#include <exception>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "profile/check.h"
#include "support/channel.h"
#include "support/errors.h"

namespace clgauge::profile {
namespace {

namespace fs = std::filesystem;

// Empty if the file is not whole.
std::vector<layer::Usage> ReadUsage(const fs::path& file, std::size_t count) {
  const std::string bytes = ReadFile(file);
  std::vector<layer::Usage> usage(bytes.size() == count * sizeof(layer::Usage) ? count : 0);
  if (!usage.empty()) std::memcpy(static_cast<void*>(usage.data()), bytes.data(), bytes.size());
  return usage;
}

void AddUsage(const layer::Usage& more, KernelUsage& sum) {
  sum.tuned += more.tuned;
  sum.checked += more.checked;
  sum.unchecked += more.unchecked;
  for (std::size_t i = 0; i < more.refused.size(); ++i) {
    if (more.refused[i] > 0) sum.refused[static_cast<layer::Refusal>(i)] += more.refused[i];
  }
  if (sum.failed_condition || more.failed_condition == 0 || sum.contract->tiers.empty()) return;
  const std::vector<contract::Condition>& conditions = sum.contract->tiers.back().terms.conditions;
  if (more.failed_condition <= conditions.size())
    sum.failed_condition = conditions[more.failed_condition - 1];
}

// Keeps what the earliest launch has shown.
void AddChecks(const std::vector<fs::path>& files, std::vector<KernelUsage>& all) {
  std::multimap<std::uint64_t, std::pair<KernelUsage*, Verdict>> by_launch;
  for (const fs::path& file : files) {
    try {
      const auto record =
          Decode<layer::CheckRecord>(ReadFile(file, std::numeric_limits<std::size_t>::max() / 2));
      KernelUsage& usage = all.at(record.entry);
      by_launch.insert({record.launch, {&usage, Judge(record, *usage.contract)}});
    } catch (
        const cereal::Exception&) {  // the program was killed while it wrote this, and has not counted it
    }
  }
  for (const auto& [launch, judged] : by_launch) {
    const auto& [usage, verdict] = judged;
    if (usage->difference.empty()) usage->difference = verdict.difference;
    if (usage->variation.empty()) usage->variation = verdict.variation;
  }
}

}  // namespace

std::uint64_t KernelUsage::launches() const {
  std::uint64_t sum = tuned;
  for (const auto& [refusal, count] : refused) sum += count;
  return sum;
}

Substitution::Substitution(std::vector<contract::Contract> contracts, Mode mode)
    : contracts_(std::move(contracts)), twins_(BuildTwins(contracts_)) {
  layer::Plan plan{.checks = mode == Mode::kCheck};
  for (std::size_t i = 0; i < contracts_.size(); ++i) {
    const CachedTwins& cached = twins_[i].cached;
    contract::Contract& contract =
        plan.entries.emplace_back(layer::Plan::Entry{contracts_[i], cached.twins}).contract;
    contract.source.clear();
    contract.binaries.insert(contract.binaries.end(), cached.binaries.begin(), cached.binaries.end());
  }
  ReplaceFile(folder_.path() / layer::kPlanFile, Encode(plan));
}

Environment Substitution::environment() const { return {{layer::kUseFolderVariable, folder_.path()}}; }

void Substitution::Learn(std::size_t entry, const layer::Usage& usage) try {
  constexpr std::size_t kMostBinaries = 16;  // some drivers give another at every fetch
  auto& [cached, is_new] = twins_[entry];
  bool has_changed = false;
  if (usage.other_driver != 0 && !cached.unseen_drivers.contains(usage.other_driver)) {
    if (is_new) cached.unseen_drivers.insert(usage.other_driver);
    cached.is_stale = !is_new;
    has_changed = true;
  }
  for (const std::uint64_t hash : usage.fetched_binaries) {
    const std::string binary = fmt::format("{:016x}", hash);
    if (hash == 0 || std::ranges::count(cached.binaries, binary) > 0) continue;
    if (cached.binaries.size() == kMostBinaries) cached.binaries.erase(cached.binaries.begin());
    cached.binaries.push_back(binary);
    has_changed = true;
  }
  if (has_changed) StoreTwins(contracts_[entry], cached);
} catch (const UsageError&) {  // that costs a later run speed, and this one nothing
}

std::vector<KernelUsage> Substitution::Finish() {
  std::vector<KernelUsage> all(contracts_.size());
  for (std::size_t i = 0; i < all.size(); ++i)
    all[i] = {.contract = &contracts_[i], .build_failure = twins_[i].cached.failure};
  std::vector<fs::path> checks;
  std::error_code removed_by_program;
  for (const fs::path& file : fs::directory_iterator(folder_.path(), removed_by_program)) {
    const std::string name = file.filename();
    if (name.starts_with(layer::kCheckPrefix)) checks.push_back(file);
    if (!name.starts_with(layer::kUsagePrefix)) continue;
    const std::vector<layer::Usage> usage = ReadUsage(file, all.size());
    for (std::size_t i = 0; i < usage.size(); ++i) {
      AddUsage(usage[i], all[i]);
      Learn(i, usage[i]);
    }
  }
  AddChecks(checks, all);
  return all;
}

}  // namespace clgauge::profile
