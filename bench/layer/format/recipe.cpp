#include "layer/format/recipe.h"

namespace clgauge::layer {

std::optional<contract::Identity> IdentityOf(const Recipe& recipe, const DeviceNames& device) {
  if (recipe.origin != Recipe::Origin::kSource || recipe.may_include_more) return std::nullopt;
  std::map<std::string, std::string> included = recipe.included;
  included.insert(recipe.headers.begin(), recipe.headers.end());
  return contract::IdentityOf(recipe.source, included, recipe.options, device.name, device.board);
}

std::string ModelOf(const DeviceNames& device) {
  return contract::IdentityOf("", {}, "", device.name, device.board).device;
}

}  // namespace clgauge::layer
