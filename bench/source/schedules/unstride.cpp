// A loop that strides over the launch lets the host choose the number of groups, and hosts choose too few.
// This gives each pass a work-item of its own, which other schedules can then put together as the device
// likes.
#include <algorithm>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/effects.h"
#include "source/nest/loops.h"
#include "source/nest/normalise.h"
#include "source/schedules/staging.h"

namespace clgauge::source::nest {
namespace {

bool AsksAboutLaunch(const Expr& part) { return IsCall(part, CallKind::kWorkItem); }

// The passes of one work-item ran in order. They need not, if each writes elements that no other touches.
void RequireIndependentPasses(Scheduling& scheduling, const Stmt& loop, const Definitions& definitions) {
  if (!std::ranges::includes(DeclaredIn(loop.body), AssignedIn(loop.body), std::less<>()) ||
      !std::ranges::includes(DeclaredIn(loop.body), AddressedIn(scheduling.kernel.body), std::less<>()) ||
      BreaksOut(loop.body))
    throw Decline("its loop hands values from pass to pass");
  const std::vector<Access> accesses = AccessesOf(loop.body);
  for (const Access& write : accesses) {
    if (!write.writes || write.place.type().space == Space::kPrivate) continue;
    const std::optional<Flat> element = write.call ? std::nullopt : ElementOf(write.place, definitions);
    const std::int64_t stride =
        element ? element->index.Stride(loop.target).value_or(0).AsConstant().value_or(0) : 0;
    const auto is_own = [&](const Access& other) {
      if (definitions.RootOf(other.place) != element->root) return true;
      const std::optional<Flat> near = other.call ? std::nullopt : ElementOf(other.place, definitions);
      return near && near->pointer == element->pointer &&
             std::abs((near->index - element->index).AsConstant().value_or(stride)) < stride;
    };
    if (stride <= 0 || !IsFunctionOf(scheduling, element->index.ToExpr(), {loop.target}) ||
        !std::ranges::all_of(accesses, is_own) ||
        !scheduling.TryRequireUnaliased(element->root, loop.body, true))
      throw Decline("two passes of its loop may touch one element");
    scheduling.RequireIntIndices(element->root, write.place.type().Size());
  }
}

// Where the loop of the launch's first work-item starts, if that of each next one starts one later.
Expr StartOf(Scheduling& scheduling, const Expr& first) {
  const Expr group = WorkItem("get_group_id", 0);
  const Expr size = WorkItem("get_local_size", 0);
  const Expr place = group * size + WorkItem("get_local_id", 0);
  Polynomial start = Polynomial::Of(Substitute(
                         first, {{WorkItem("get_global_id", 0), WorkItem("get_global_offset", 0) + place}})) -
                     Polynomial::Of(place);
  if (Mentions(start.ToExpr(), group))
    start = Polynomial::Of(Substitute(start.ToExpr(), {{size, scheduling.RequireLocalSize()[0]}}));
  return start.ToExpr();
}

void GiveEachPassAWorkItem(Scheduling& scheduling, const Unstride& /*parameters*/) {
  constexpr std::int64_t kFarthest = 1 << 30;
  Kernel& kernel = scheduling.kernel;
  RequireFreeWorkItems(kernel);
  const Definitions definitions(kernel.body);
  const auto declares = [](const Stmt& one) {
    return one.Is(Kind::kLet) && (!one.value || IsHarmless(one.value));
  };
  const std::optional<Range> range = kernel.body.empty() ? std::nullopt : RangeOf(kernel.body.back());
  if (!range || !std::all_of(kernel.body.begin(), kernel.body.end() - 1, declares) ||
      scheduling.Dimensions() > 1)
    throw Decline("it is more than one loop");
  const Stmt loop = kernel.body.back();
  std::vector<contract::Condition> needs{contract::AtMost{contract::Dimensions(), 1}};
  const auto on_host = [&](const Expr& value) {
    const Expr resolved = definitions.Resolve(value);
    const auto known = definitions.IsStable(resolved) ? scheduling.OnHost(resolved, needs) : std::nullopt;
    if (!known) throw Decline("its loop does not stride over the launch");
    return *known;
  };
  const contract::Expression first = on_host(StartOf(scheduling, definitions.Resolve(range->first)));
  const contract::Expression limit = on_host(range->limit);
  const contract::Expression step = on_host(range->step);
  needs.insert(needs.end(), {contract::Equals{step, contract::GlobalSize(0)}, contract::AtMost{0, first},
                             contract::AtMost{first + 1, limit}, contract::AtMost{limit, kFarthest},
                             contract::AtMost{step, kFarthest}});
  if (!scheduling.TryRequire(needs)) throw Decline("its loop does not stride over the launch");
  RequireIndependentPasses(scheduling, loop, definitions);

  kernel.body.back() = If(Truth(true), loop.body);
  kernel.body = WithoutDeadCode(std::move(kernel.body));
  if (AnyPart(kernel.body, AsksAboutLaunch)) throw Decline("its passes ask which work-item makes them");
  const Expr pass = Id("get_global_id", 0) + scheduling.AddArgument("first", first);
  const Expr inside = Less(pass, scheduling.AddArgument("limit", limit));
  kernel.body = {Commented("Each pass of the loop has a work-item of its own.", Let(loop.target, pass)),
                 If(inside, std::move(kernel.body))};
  LaunchAs(scheduling, {limit - first}, {std::min<std::size_t>(256, scheduling.device().max_group_size)});
  scheduling.summary = "give each pass of the loop a work-item of its own";
  scheduling.line = loop.line;
}

const Registration kGiveEachPassAWorkItem(GiveEachPassAWorkItem, kInlinesAll);

}  // namespace
}  // namespace clgauge::source::nest
