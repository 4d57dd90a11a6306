// Another local size, for a kernel that knows nothing of its groups. Where that does not divide the global
// size, work-items are added, and must do nothing.
#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include "source/frontend/registry.h"
#include "source/frontend/syntax.h"
#include "source/rewrites/effects.h"
#include "source/rewrites/known_values.h"
#include "source/rewrites/launches.h"
#include "source/rewrites/wording.h"
#include "support/text.h"

namespace clgauge::source {
namespace {

// The condition of the kernel's own check that stops the work-items with these ids. Null if it has none.
const clang::Expr* StopperOf(const Rewriting& rewriting, const Launch& launch,
                             const std::vector<Interval>& ids) {
  const auto& body = *llvm::cast<clang::CompoundStmt>(rewriting.kernel.getBody());
  for (const clang::Stmt* statement : body.body()) {
    if (const clang::Expr* exit = ExitConditionOf(*statement)) {
      if (TruthOf(rewriting, *exit, launch, ids) == true) return exit;
    } else if (const auto* branch = llvm::dyn_cast<clang::IfStmt>(statement)) {
      const bool is_all = statement == body.body_back() && branch->getElse() == nullptr;
      return is_all && TruthOf(rewriting, *branch->getCond(), launch, ids) == false ? branch->getCond()
                                                                                    : nullptr;
    } else if (!llvm::isa<clang::DeclStmt>(statement)) {
      return nullptr;
    }
    if (ReadsMemory(*statement) || HasEffects(*statement)) return nullptr;
  }
  return nullptr;
}

void StopAddedWorkItems(Rewriting& rewriting, std::size_t dimension) {
  if (!QueriesOf(rewriting, "get_global_size", dimension).empty()) {
    throw Decline("it reads its global size, which cannot be rounded up");
  }
  const std::vector<Launch>& launches = rewriting.request.launches;
  const clang::Expr* stopper = nullptr;
  const bool stops_itself = std::ranges::all_of(launches, [&](const Launch& launch) {
    const Launch& padded = rewriting.launches[static_cast<std::size_t>(&launch - launches.data())];
    if (dimension >= launch.global.size() || padded.global[dimension] == launch.global[dimension])
      return true;
    std::vector<Interval> added = IdsOf(padded);
    added[dimension].low = IdsOf(launch)[dimension].high + 1;
    stopper = StopperOf(rewriting, launch, added);
    return stopper != nullptr;
  });
  if (stops_itself) {
    Assume(rewriting, fmt::format("the test `{}` stops the added work-items",
                                  rewriting.unit.ExpandedText(stopper->getSourceRange())));
    return;
  }
  RequireIndependentWorkItems(rewriting);
  const Extent& global = launches.front().global;
  if (std::ranges::any_of(launches, [&](const Launch& launch) { return launch.global != global; })) {
    throw Decline("its launches differ in size, and nothing would stop added work-items");
  }
  InsertAtTop(rewriting, {fmt::format("if (get_global_id({}) >= {}) return;", dimension, global[dimension])});
  Assume(rewriting, fmt::format("it needs {} work-items in dimension {}", global[dimension], dimension));
}

// Parameter "local" is a list such as "32,8", or empty for the driver's choice.
void ChooseLocalSize(Rewriting& rewriting) {
  RequireNoGroupDependence(rewriting.kernel);
  Extent wanted;
  for (const std::string& size : Split(rewriting.Text("local"), ',')) {
    if (!size.empty()) wanted.push_back(std::stoull(size));
  }
  std::vector<bool> is_padded(3);
  bool changes = false;
  for (Launch& launch : rewriting.launches) {
    Extent local = wanted;
    if (!local.empty()) local.resize(launch.global.size(), 1);
    for (std::size_t d = 0; d < local.size(); ++d) {
      local[d] = std::min(local[d], launch.global[d]);
      if (launch.global[d] % local[d] == 0) continue;
      launch.global[d] += local[d] - launch.global[d] % local[d];
      is_padded[d] = true;
    }
    changes = changes || local != launch.local;
    launch.local = local;
  }
  if (!changes) throw Decline("it has that local size already");
  for (std::size_t d = 0; d < is_padded.size(); ++d) {
    if (is_padded[d]) StopAddedWorkItems(rewriting, d);
  }
  const Extent& local = rewriting.launches.front().local;
  rewriting.result.summary = local.empty() ? "let the driver choose the local size"
                                           : fmt::format("local size {}", fmt::join(local, " × "));
}

const Registration kChooseLocalSize("local_size", ChooseLocalSize);

}  // namespace
}  // namespace clgauge::source
