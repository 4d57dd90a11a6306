// Keeps each chosen access to local memory in its row of the banks, and gives each work-item its own place in
// that row. Neither banks nor addresses then collide.
#include <bit>
#include <string>

#include "source/ablations/parts.h"

namespace clgauge::source {
namespace {

constexpr std::string_view kOwnBank = R"(
__local char* clgauge_own_bank(__local char* address, uint bytes) {
  return address - ((size_t)address & 127) + (clgauge_item() * bytes & 127);
}
)";

void Separate(Rewriting& rewriting, const SeparateBanks& chosen) {
  bool has_moved = false;
  for (const auto& [access, function, origins] : ChosenAccesses(rewriting, chosen.sites)) {
    if (access.space != Space::kLocal) continue;
    RequireCountedLoops(rewriting.unit, *access.node);
    Redirect(rewriting, access, "clgauge_own_bank",
             std::to_string(std::bit_ceil(FootprintOf(rewriting.unit, access))));
    has_moved = true;
  }
  if (!has_moved) throw Decline("these accesses cannot be moved");
  Define(rewriting, kOwnBank);
}

const Registration kSeparate(Separate);

}  // namespace
}  // namespace clgauge::source
