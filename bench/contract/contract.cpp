#include "contract/contract.h"

#include <utility>

namespace clgauge::contract {

std::string Contract::BuildOptions() const {
  return identity.options + (identity.options.empty() || added_options.empty() ? "" : " ") + added_options;
}

std::optional<Choice> Choose(const Contract& contract, const Call& call) {
  if (call.arguments.size() != contract.parameters.size()) return std::nullopt;
  for (std::size_t tier = 0; tier < contract.tiers.size(); ++tier) {
    if (std::optional<Dispatch> dispatch = Apply(contract.tiers[tier].terms, call))
      return Choice{tier, std::move(*dispatch)};
  }
  return std::nullopt;
}

}  // namespace clgauge::contract
