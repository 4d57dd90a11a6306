// Neighbouring work-items differ in dimension 0, so that one should walk along memory. This trades it for
// another, in the kernel and in its launches.
#include <array>
#include <string>
#include <utility>
#include <vector>

#include <clang/AST/Attr.h>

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

void SwapDimensions(Rewriting& rewriting) {
  const std::size_t other = rewriting.Number("dimension");
  RequireNoCallers(rewriting);
  if (rewriting.kernel.hasAttr<clang::ReqdWorkGroupSizeAttr>()) throw Decline("it requires its local size");
  const std::optional<std::string> group_dependence = GroupDependenceOf(rewriting.kernel);
  for (const clang::FunctionDecl* function : Reachable(rewriting.kernel)) {
    Walk(*function->getBody(), [](const clang::Stmt& node) {
      const std::string name = BuiltInOf(node);
      if (llvm::isa<clang::AsmStmt>(node) || name.find("sub_group") != std::string::npos ||
          name.starts_with("work_group_scan") || name == "work_group_broadcast") {
        throw Decline("it depends on the order of the work-items in a group");
      }
    });
  }

  for (Launch& launch : rewriting.result.launches) {
    if (launch.global.size() <= other) throw Decline("its launch has no dimension {}", other);
    std::swap(launch.global[0], launch.global[other]);
    if (!launch.offset.empty()) std::swap(launch.offset[0], launch.offset[other]);
    // Groups that keep their shape now lie along the other axis, which is the point of the change.
    if (!launch.local.empty() && (group_dependence || !Divides(launch.local, launch.global))) {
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
