#include "layer/substitute/substitution.h"

#include <algorithm>
#include <cstdlib>
#include <exception>

#include "layer/files.h"
#include "layer/hash.h"
#include "layer/settings.h"
#include "support/channel.h"

namespace clgauge::layer {
namespace {

Plan ReadPlan() try {
  return Decode<Plan>(ReadWhole(Asked().use_folder + '/' + kPlanFile).value());
} catch (const std::exception&) {
  return {};  // clgauge has ended, and this process has outlived it
}

std::optional<Refusal> Mismatch(const contract::Contract& contract, const Recipe& recipe,
                                const DeviceNames& device) {
  const contract::Identity& wanted = contract.identity;
  if (ModelOf(device) != wanted.device) return Refusal::kOtherDevice;
  const auto is_it = [&](const std::string& hash) {
    return std::strtoull(hash.c_str(), nullptr, 16) == recipe.source_hash;
  };
  if (recipe.origin == Recipe::Origin::kBinary && std::ranges::any_of(contract.binaries, is_it))
    return std::nullopt;
  const std::optional<contract::Identity> identity = IdentityOf(recipe, device);
  if (!identity) return Refusal::kUnknownProgram;
  if (identity->source != wanted.source) return Refusal::kOtherSource;
  if (identity->includes != wanted.includes) return Refusal::kOtherIncludes;
  return *identity == wanted ? std::nullopt : std::optional(Refusal::kOtherOptions);
}

Match MatchWith(const Plan& plan, std::size_t entry, const Recipe& recipe, const DeviceNames& device) {
  if (const auto mismatch = Mismatch(plan.entries[entry].contract, recipe, device)) return {entry, mismatch};
  const std::vector<TwinBinary>& twins = plan.entries[entry].twins;
  const auto twin = std::ranges::find(twins, device, &TwinBinary::device);
  if (twin == twins.end()) return {entry, Refusal::kOtherDriver};
  return twin->binary.empty() ? Match{entry, Refusal::kNotBuilt} : Match{entry, std::nullopt, &*twin};
}

}  // namespace

Substituter::Substituter() : plan(ReadPlan()) {
  const std::size_t count = plan.entries.size();
  if (count == 0) return;
  usage = {static_cast<Usage*>(
               MapNewFile(Asked().use_folder + '/' + kUsagePrefix + "XXXXXX", count * sizeof(Usage))),
           count};
}

bool Substituter::HasContractFor(const Kernel& kernel) const {
  return std::ranges::any_of(plan.entries,
                             [&](const Plan::Entry& entry) { return entry.contract.kernel == kernel.name; });
}

Match MatchOf(const Kernel& kernel, cl_device_id device) {
  const std::pair key(&kernel, device);
  if (const Locked<Substituter> state; const Match* known = Find(state->matches, key)) return *known;
  const Plan& plan = PerProcess<Substituter>::Get().plan;
  const DeviceNames names = NamesOf(device);
  std::optional<Match> best;
  for (std::size_t entry = 0; entry < plan.entries.size(); ++entry) {
    if (plan.entries[entry].contract.kernel != kernel.name) continue;
    const Match match = MatchWith(plan, entry, *kernel.recipe, names);
    if (!best || (best->refusal && (!match.refusal || match.refusal > best->refusal))) best = match;
  }
  const Locked<Substituter> state;
  if (best->refusal == Refusal::kOtherDriver) state->usage[best->entry].other_driver = HashOf(Encode(names));
  return state->matches[key] = best.value();
}

void NoteFetchedBinary(std::uint64_t hash, const Recipe& recipe, std::span<const cl_device_id> devices) {
  Substituter& state = PerProcess<Substituter>::Get();
  for (cl_device_id device : devices) {
    const DeviceNames names = NamesOf(device);
    for (std::size_t entry = 0; entry < state.plan.entries.size(); ++entry) {
      if (Mismatch(state.plan.entries[entry].contract, recipe, names)) continue;
      const std::lock_guard lock(state.mutex);
      auto& known = state.usage[entry].fetched_binaries;
      const auto place =
          std::ranges::find_if(known, [&](std::uint64_t other) { return other == 0 || other == hash; });
      if (place != known.end()) *place = hash;
    }
  }
}

}  // namespace clgauge::layer
