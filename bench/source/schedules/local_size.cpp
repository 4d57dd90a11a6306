// Other groups, and another order of the dimensions.
#include <algorithm>
#include <utility>

#include <fmt/ranges.h>

#include "source/nest/built_ins.h"
#include "source/nest/hazards.h"
#include "source/schedules/relaunch.h"

namespace clgauge::source::nest {
namespace {

constexpr std::int64_t kDeepestGroupOnGpu = 64;

void ChooseLocalSize(Scheduling& scheduling, const Regroup& parameters) {
  RequireFreeWorkItems(scheduling.kernel);
  Extent local = parameters.local;
  if (!local.empty()) local.resize(scheduling.Dimensions(), 1);
  const Extent& global = scheduling.LargestLaunch().global;
  for (std::size_t d = 0; d < std::min(local.size(), global.size()); ++d) {
    while (local[d] / 2 >= global[d]) local[d] /= 2;
  }
  if (std::ranges::all_of(scheduling.launches(),
                          [&](const Launch& launch) { return launch.local == local; })) {
    throw Decline("it has that local size already");
  }
  Rebind(scheduling, local);
  scheduling.summary = local.empty() ? "let the driver choose the local size"
                                     : fmt::format("local size {}", fmt::join(local, " × "));
}

// Each group keeps its work-items.
void TurnGroups(Scheduling& scheduling, const std::vector<std::size_t>& order) {
  Kernel& kernel = scheduling.kernel;
  kernel.body = Replace(kernel.body, [&](const Expr& part) {
    if (!IsCall(part, CallKind::kWorkItem)) return Expr();
    const auto d = static_cast<std::size_t>(ConstantOf(part[0]).value());
    return WorkItem(part->text, d < order.size() ? order[d] : d);
  });
  if (!kernel.required_local.empty()) std::swap(kernel.required_local[0], kernel.required_local[order[0]]);
  scheduling.Require(contract::AtMost{1, contract::LocalSize(0)},
                     "it depends on a local size that the driver chooses");
  if (order[0] == 2)
    scheduling.Require(contract::AtMost{contract::LocalSize(0), kDeepestGroupOnGpu},
                       "its groups would be too deep");
  scheduling.terms.Require(contract::AtMost{contract::Dimensions(), static_cast<std::int64_t>(order.size())});
  contract::LaunchRule& rule = scheduling.terms.rule;
  for (const std::size_t d : order) {
    rule.global.push_back(contract::GlobalSize(d));
    rule.local.push_back(contract::LocalSize(d));
    rule.offset.push_back(contract::GlobalOffset(d));
  }
}

void Swap(Scheduling& scheduling, const SwapDimensions& parameters) {
  RequireIndependentWorkItems(scheduling.kernel);
  std::vector<std::size_t> order{0, 1, 2};
  order.resize(scheduling.Dimensions());
  if (parameters.dimension >= order.size()) throw Decline("it has no dimension {}", parameters.dimension);
  std::swap(order[0], order[parameters.dimension]);
  if (CooperationIn(scheduling.kernel)) {
    TurnGroups(scheduling, order);
  } else {
    Rebind(scheduling, scheduling.LargestLaunch().local, order);
  }
  scheduling.summary = fmt::format("swap dimensions 0 and {}", parameters.dimension);
}

const Registration kChooseLocalSize(ChooseLocalSize);
const Registration kSwap(Swap);

}  // namespace
}  // namespace clgauge::source::nest
