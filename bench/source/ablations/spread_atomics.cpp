// Shifts the buffer that the chosen atomics go to, by a different amount for each work-item or for each
// group, so that they no longer meet. All accesses move together, which keeps a compare-exchange loop whole.
#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "source/ablations/parts.h"
#include "source/frontend/syntax.h"

namespace clgauge::source {
namespace {

// A loop that takes its next task from a counter would do all tasks once for each copy of the counter.
void RequireNoQueue(const Unit& unit, const Access& atomic) {
  if (BuiltInOf(*atomic.node).find("cmpxchg") == std::string::npos) RequireCountedLoops(unit, *atomic.node);
}

void Spread(Rewriting& rewriting, const SpreadAtomics& spread) {
  const std::vector<KernelAccess> chosen = ChosenAccesses(rewriting, spread.sites);
  if (chosen.empty() || chosen.front().origins.size() != 1 || chosen.front().origins.contains(nullptr)) {
    throw Decline("the source does not show which buffer the atomics go to");
  }
  const auto* buffer = llvm::dyn_cast<clang::ParmVarDecl>(*chosen.front().origins.begin());
  if (buffer == nullptr) throw Decline("the atomics go to a variable, and not to a buffer");
  for (const KernelAccess& one : AccessesOf(rewriting.unit, rewriting.kernel)) {
    if (one.access.use == Use::kAtomic && one.origins.contains(buffer))
      RequireNoQueue(rewriting.unit, one.access);
  }
  // The parameter itself may be const, so a variable takes over its name.
  const std::string name = buffer->getNameAsString();
  const clang::QualType element = buffer->getType()->getPointeeType();
  const std::optional<std::string> type = TypeName(element);
  if (!type) throw Decline("the type of {} has no name", name);
  const std::size_t element_bytes = std::max<std::size_t>(1, rewriting.unit.BytesOf(element));
  const std::size_t stride = (spread.stride + element_bytes - 1) / element_bytes * element_bytes;
  rewriting.editor.Replace(rewriting.unit.SpanOf(buffer->getLocation()), "clgauge_shared");
  RunFirst(rewriting,
           fmt::format(
               "{0}__global {1}* {2} = (__global {1}*)((__global char*)clgauge_shared + {3} % {4}u * {5}u);",
               element.isVolatileQualified() ? "volatile " : "", *type, name,
               spread.is_by_group ? "clgauge_group()" : "clgauge_id()", spread.places, stride));
  Define(rewriting);
  rewriting.result.room = {buffer->getFunctionScopeIndex(), spread.places * stride};
}

const Registration kSpreadAtomics(Spread);

}  // namespace
}  // namespace clgauge::source
