// Neighbouring work-items differ in dimension 0, so that one should walk along memory. This trades it for
// another, in the kernel and in its launches.
#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include <clang/AST/Attr.h>

#include "source/frontend/accesses.h"
#include "source/frontend/registry.h"
#include "source/frontend/syntax.h"
#include "source/rewrites/launches.h"
#include "source/rewrites/loops.h"

namespace clgauge::source {
namespace {

constexpr std::array kQueries{"get_global_id",  "get_global_size",        "get_global_offset",
                              "get_local_id",   "get_local_size",         "get_group_id",
                              "get_num_groups", "get_enqueued_local_size"};

bool Divides(const Extent& local, const Extent& global) {
  for (std::size_t d = 0; d < local.size(); ++d) {
    if (global[d] % local[d] != 0) return false;
  }
  return true;
}

bool DependsOnOrder(const Rewriting& rewriting) {
  const auto is_ordered = [](const clang::Stmt* node) {
    const std::string name = BuiltInOf(*node);
    return llvm::isa<clang::AsmStmt>(node) || name.find("sub_group") != std::string::npos ||
           name.starts_with("work_group_scan") || name == "work_group_broadcast";
  };
  // Volatile local memory is how the lanes of a warp talk without a barrier.
  const auto relies_on_warps = [](const KernelAccess& one) {
    return one.access.space == Space::kLocal && one.access.use != Use::kAtomic &&
           one.access.type.isVolatileQualified();
  };
  return std::ranges::any_of(FindAllReachable<clang::Stmt>(rewriting.kernel), is_ordered) ||
         std::ranges::any_of(AccessesOf(rewriting.unit, rewriting.kernel), relies_on_warps);
}

void SwapDimensions(Rewriting& rewriting) {
  const std::size_t other = rewriting.Number("dimension");
  RequireNoCallers(rewriting);
  if (rewriting.kernel.hasAttr<clang::ReqdWorkGroupSizeAttr>()) throw Decline("it requires its local size");
  if (DependsOnOrder(rewriting)) throw Decline("it depends on the order of the work-items in a group");
  const bool uses_group = GroupDependenceOf(rewriting.kernel).has_value();

  for (Launch& launch : rewriting.launches) {
    if (launch.global.size() <= other) throw Decline("its launch has no dimension {}", other);
    std::swap(launch.global[0], launch.global[other]);
    if (!launch.offset.empty()) std::swap(launch.offset[0], launch.offset[other]);
    // Groups that keep their shape now lie along the other axis, which is the point of the change.
    if (!launch.local.empty() && (uses_group || !Divides(launch.local, launch.global))) {
      std::swap(launch.local[0], launch.local[other]);
    }
  }
  for (const char* query : kQueries) {
    for (const auto& [from, to] : {std::pair<std::size_t, std::size_t>{0, other}, {other, 0}}) {
      for (const clang::CallExpr* call : QueriesOf(rewriting, query, from)) {
        rewriting.editor.Replace(*call->getArg(0), std::to_string(to));
      }
    }
  }

  const auto accesses = FindAll<clang::ArraySubscriptExpr>(*rewriting.kernel.getBody());
  if (!accesses.empty())
    rewriting.result.line = InnermostLine(rewriting.unit, {accesses.begin(), accesses.end()});
  rewriting.result.summary = fmt::format("swap dimensions 0 and {}", other);
}

const Registration kSwapDimensions("swap_dimensions", SwapDimensions);

}  // namespace
}  // namespace clgauge::source
