#include "source/schedules/relaunch.h"

#include <algorithm>
#include <array>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/effects.h"
#include "source/nest/hazards.h"

namespace clgauge::source::nest {
namespace {

// Leaves room in an int for the work-items that round a launch up.
constexpr std::int64_t kLargestId = (std::int64_t{1} << 31) - (1 << 24);

// Whether another schedule has renumbered the kernel. Its launch then has no offset to pass on.
bool IsRenumbered(const Kernel& kernel) {
  return std::ranges::any_of(kernel.parameters, [](const Expr& one) { return one->text == "offset0"; });
}

std::vector<contract::Condition> NoOffsets() {
  return {contract::Equals{contract::GlobalOffset(0), 0}, contract::Equals{contract::GlobalOffset(1), 0},
          contract::Equals{contract::GlobalOffset(2), 0}};
}

class Renumberer {
 public:
  Renumberer(Scheduling& scheduling, std::vector<Position> positions)
      : scheduling_(scheduling), positions_(std::move(positions)) {
    scheduling.terms.Require(
        contract::AtMost{contract::Dimensions(), static_cast<std::int64_t>(positions_.size())});
    has_offsets_ = !IsRenumbered(scheduling.kernel) || !scheduling.TryRequire(NoOffsets());
    if (AsksAboutGroups(scheduling.kernel)) local_ = scheduling.RequireLocalSize();
    for (std::size_t d = 0; d < positions_.size(); ++d) {
      scheduling.Require(contract::AtMost{contract::GlobalOffset(d) + contract::GlobalSize(d), kLargestId},
                         "its ids do not fit in an int");
    }
  }

  Expr Inside() {
    Expr inside = Truth(true);
    for (std::size_t d = 0; d < positions_.size(); ++d) {
      if (positions_[d].may_overshoot)
        inside = And(inside, Less(positions_[d].first + positions_[d].within, Size(d)));
    }
    return inside;
  }

  Expr ValueOf(const std::string& function, std::size_t d) {
    if (d >= positions_.size()) return function.ends_with("_id") || function.ends_with("offset") ? 0 : 1;
    const auto& [first, within, span, may_overshoot] = positions_[d];
    if (function == "get_global_id") return Offset(d) + first + within;
    if (function == "get_global_offset") return Offset(d);
    if (function == "get_global_size") return Size(d);
    if (function == "get_local_size") return local_[d];
    if (function == "get_num_groups") return Size(d) / local_[d];
    const bool is_one_group = local_[d] % span == 0;
    if (function == "get_group_id") return Quotient(is_one_group ? first : first + within, d);
    if (span == local_[d]) return within;
    return is_one_group ? first % local_[d] + within : (first + within) % local_[d];
  }

 private:
  Expr Quotient(const Expr& position, std::size_t d) const {
    return position.Is(Op::kBinary, "*") && ConstantOf(position[1]) == local_[d] ? position[0]
                                                                                 : position / local_[d];
  }
  Expr Size(std::size_t d) {
    return scheduling_.AddArgument(fmt::format("size{}", d), contract::GlobalSize(d));
  }
  Expr Offset(std::size_t d) {
    if (!has_offsets_) return 0;
    return scheduling_.AddArgument(fmt::format("offset{}", d), contract::GlobalOffset(d));
  }

  Scheduling& scheduling_;
  std::vector<Position> positions_;
  std::array<std::int64_t, 3> local_{};
  bool has_offsets_ = true;
};

}  // namespace

Renumbered Renumber(Scheduling& scheduling, Block body, const std::vector<Position>& positions) {
  Renumberer renumberer(scheduling, positions);
  const Expr inside = renumberer.Inside();
  const auto renumber = [&](const Expr& part) {
    if (!IsCall(part, CallKind::kWorkItem)) return Expr();
    return Cast(kSize, renumberer.ValueOf(part->text, static_cast<std::size_t>(ConstantOf(part[0]).value())));
  };
  return {Replace(std::move(body), renumber), inside};
}

Expr Id(const char* function, std::size_t dimension) { return Cast(kInt, WorkItem(function, dimension)); }

GuardedBody SplitGuard(Block body) {
  const auto rest = std::ranges::find_if(
      body, [](const Stmt& one) { return !one.Is(Kind::kLet) || (one.value && !IsHarmless(one.value)); });
  if (body.end() - rest == 1 && rest->Is(Kind::kIf) && rest->otherwise.empty()) {
    GuardedBody inner = SplitGuard(rest->body);
    // What has a value already can be changed in the guard's core, and is better declared there.
    if (!inner.declarations.empty() || ConstantOf(inner.guard)) inner = {{}, Truth(true), rest->body};
    return {{body.begin(), rest}, And(rest->condition, inner.guard), std::move(inner.core)};
  }
  const std::set<Expr> assigned = AssignedIn(body);
  const auto core =
      std::find_if(body.begin(), rest, [&](const Stmt& let) { return assigned.contains(let.target); });
  return {{body.begin(), core}, Truth(true), {core, body.end()}};
}

Block Guarded(const Expr& condition, Block body) {
  if (ConstantOf(condition) == 1) return body;
  auto [declarations, guard, core] = SplitGuard(std::move(body));
  declarations.push_back(If(And(condition, guard), std::move(core)));
  return declarations;
}

void LaunchAs(Scheduling& scheduling, const std::vector<contract::Expression>& items, const Extent& local) {
  if (!local.empty() && Volume(local) > scheduling.device().max_group_size)
    throw Decline("the device has no such large groups");
  contract::LaunchRule& rule = scheduling.terms.rule;
  rule.global = items;
  rule.local.clear();
  for (std::size_t d = 0; d < items.size() && !local.empty(); ++d) {
    rule.local.emplace_back(static_cast<std::int64_t>(d < local.size() ? local[d] : 1));
    rule.global[d] = RoundUp(items[d], rule.local[d]);
  }
  scheduling.kernel.required_local.clear();
}

void Rebind(Scheduling& scheduling, Extent local, std::vector<std::size_t> order) {
  order.resize(scheduling.Dimensions());
  if (!local.empty()) local.resize(order.size(), 1);
  std::vector<Position> positions;
  std::vector<contract::Expression> items(order.size());
  for (std::size_t d = 0; d < order.size(); ++d) {
    positions.push_back(
        {.first = Id("get_global_id", order[d]), .may_overshoot = !local.empty() && local[order[d]] > 1});
    items[order[d]] = contract::GlobalSize(d);
  }
  auto [body, inside] = Renumber(scheduling, scheduling.kernel.body, positions);
  scheduling.kernel.body = Guarded(inside, std::move(body));
  LaunchAs(scheduling, items, local);
}

std::pair<Expr, Expr> PlaceInGroup(Scheduling& scheduling) {
  Expr id = 0;
  Expr size = 1;
  for (std::size_t d = scheduling.Dimensions(); d-- > 0;) {
    id = id * Id("get_local_size", d) + Id("get_local_id", d);
    size = size * Id("get_local_size", d);
  }
  scheduling.terms.Require(
      contract::AtMost{contract::Dimensions(), static_cast<std::int64_t>(scheduling.Dimensions())});
  return {id, size};
}

std::int64_t FreeLocalBytes(const Scheduling& scheduling) {
  auto bytes = static_cast<std::int64_t>(scheduling.device().local_memory_bytes);
  for (const Stmt& let : scheduling.kernel.statics)
    bytes -= IsMemory(let.target) && !let.value ? let.target.type().Size() : 0;
  for (const Expr& parameter : scheduling.kernel.parameters) {
    if (!parameter.type().is_pointer() || parameter.type().element->space != Space::kLocal) continue;
    bytes -= scheduling.GreatestOf(contract::BytesOf(scheduling.IndexOf(parameter))).value_or(0);
  }
  return std::max<std::int64_t>(bytes, 0);
}

void RequireFreeWorkItems(const Kernel& kernel) {
  RequireIndependentWorkItems(kernel);
  if (const auto tie = CooperationIn(kernel)) throw Decline("its groups work together, with {}", *tie);
}

}  // namespace clgauge::source::nest
