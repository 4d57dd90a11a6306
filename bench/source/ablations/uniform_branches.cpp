// Lets all work-items that run in step do the work of one of them, chosen at random. They then agree at every
// branch, and over the whole launch each path is taken about as often as before.
#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "source/ablations/parts.h"
#include "source/frontend/syntax.h"

namespace clgauge::source {
namespace {

constexpr std::string_view kLeaderIds = R"(
size_t clgauge_leader_get_local_id(uint dimension) {{
  const uint first = clgauge_item() / {0}u * {0}u;
  uint random = (clgauge_group() * clgauge_group_size() + first) / {0}u * 0x9e3779b1u;
  random = (random ^ random >> 15) * 0x85ebca6bu;
  const uint leader = first + mul_hi(random, min({0}u, clgauge_group_size() - first));
  if (get_work_dim() == 1) return dimension == 0 ? leader : 0;
  const uint row = leader / (uint)get_local_size(0);
  if (dimension == 0) return leader - row * (uint)get_local_size(0);
  return dimension == 1 ? row % (uint)get_local_size(1) : row / (uint)get_local_size(1);
}}
size_t clgauge_leader_get_global_id(uint dimension) {{
  return get_global_id(dimension) - get_local_id(dimension) + clgauge_leader_get_local_id(dimension);
}}
)";

void FollowLeaders(Rewriting& rewriting, const UniformBranches& warp) {
  const std::vector<const clang::CallExpr*> calls = FindAllReachable<clang::CallExpr>(rewriting.kernel);
  // Work-items that fill local memory for each other must keep their places in the group.
  const bool shares = std::ranges::any_of(
      calls, [](const clang::CallExpr* call) { return BuiltInOf(*call).ends_with("barrier"); });
  bool has_changed = false;
  for (const clang::CallExpr* call : calls) {
    const std::string name = BuiltInOf(*call);
    if (name != "get_global_id" && (name != "get_local_id" || shares)) continue;
    rewriting.editor.Replace(*call->getCallee(), "clgauge_leader_" + name);
    has_changed = true;
  }
  if (!has_changed) throw Decline("its work-items need their own places in the group");
  Define(rewriting, fmt::format(kLeaderIds, warp.lanes));
}

const Registration kUniformBranches(FollowLeaders);

}  // namespace
}  // namespace clgauge::source
