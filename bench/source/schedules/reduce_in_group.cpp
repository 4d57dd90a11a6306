// A tree has a barrier for each halving, and a loop in one work-item keeps all the others waiting. Both
// become two stages: a few work-items each combine a share in a register, and one of them combines those.
#include "source/schedules/reduce_in_group.h"

#include <algorithm>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/dependence.h"
#include "source/nest/effects.h"
#include "source/nest/hazards.h"
#include "source/nest/normalise.h"
#include "source/nest/trees.h"
#include "source/schedules/staging.h"

namespace clgauge::source::nest {
namespace {

constexpr std::int64_t kSharers = 16;
constexpr std::int64_t kShortestLoop = 32;

// `to` gets the elements `first`, `first + step` and so on below `limit`, combined.
Block Combined(const Tree& tree, const Expr& to, const Expr& first, std::int64_t step, std::int64_t limit) {
  Block out;
  const Reduction reduction{Declare(out, "part", Index(tree.array, first)), tree.function};
  const Expr term = Variable("term", kInt);
  const Expr at = first + term * step;
  Block body{Assign(reduction.variable, reduction.Combine(reduction.variable, Index(tree.array, at)))};
  if (limit % step != 0) body = {If(Less(at, limit), std::move(body))};
  out.push_back(For(term, 1, (limit - 1) / step + 1, 1, std::move(body)));
  out.back().unroll = kUnrollAll;
  out.push_back(Assign(Index(tree.array, to), reduction.variable));
  return out;
}

// With no barrier before or after it.
Block InTwoStages(Scheduling& scheduling, const std::vector<Tree>& trees, std::int64_t group_size) {
  const Expr me = PlaceInGroup(scheduling).first;
  Block out;
  Block last;
  for (const Tree& tree : trees) {
    const std::int64_t sharers = std::min({kSharers, group_size, tree.count});
    out.push_back(If(Less(me, sharers), Combined(tree, me, me, sharers, tree.count)));
    Append(last, Combined(tree, tree.result, 0, 1, sharers));
    if (tree.array.type().element->is_float()) scheduling.terms.Permit(contract::Permission::kRounding);
  }
  out.front().comment = "A few work-items combine a share each, and then one combines those.";
  out.push_back(Barrier());
  out.push_back(If(Equal(me, 0), std::move(last)));
  return out;
}

// Shares the loop of `if (id == 0) { ...; loop; ... }` among the group.
class LoneLoops {
 public:
  LoneLoops(Scheduling& scheduling, const std::array<std::int64_t, 3>& local)
      : scheduling_(scheduling),
        local_(local),
        definitions_(scheduling.kernel.body),
        dependence_(scheduling.kernel.body, IdsInGroup()) {}

  // What follows a barrier is reached by all, and sees all of local memory.
  Block Share(const Block& block) {
    Block out;
    for (Stmt one : block) {
      if (one.Is(Kind::kIf) && !out.empty() && out.back().Is(Kind::kBarrier) && PicksOne(one.condition))
        ShareLoopOf(one, out);
      one.body = Share(one.body);
      one.otherwise = Share(one.otherwise);
      out.push_back(std::move(one));
    }
    return out;
  }

 private:
  std::int64_t GroupSize() const { return local_[0] * local_[1] * local_[2]; }

  bool PicksOne(const Expr& condition) const {
    const Expr resolved = definitions_.Resolve(condition);
    int picked = 0;
    for (std::int64_t item = 0; item < GroupSize(); ++item) {
      std::map<Expr, std::int64_t> ids;
      std::int64_t rest = item;
      for (std::size_t d = 0; d < local_.size(); rest /= local_.at(d++)) {
        ids[WorkItem("get_local_id", d)] = rest % local_.at(d);
        ids[WorkItem("get_local_size", d)] = local_.at(d);
      }
      const auto holds = ConstantOf(resolved, [&](const Expr& leaf) {
        return ids.contains(leaf) ? std::optional(ids.at(leaf)) : std::nullopt;
      });
      if (!holds) return false;
      picked += static_cast<int>(*holds != 0);
    }
    return picked == 1;
  }

  // Whether any work-item of the group would compute the same.
  bool IsCommon(const Block& block) const {
    const auto is_shared = [&](const Access& access) {
      const Expr root = definitions_.RootOf(access.place);
      return access.place.type().space == Space::kLocal || (root && TryRequireReadOnly(scheduling_, root));
    };
    return !ChangesMemory(block) && dependence_.Of(If(Truth(true), block)) == 0 &&
           std::ranges::all_of(AccessesOf(block), is_shared);
  }

  void ShareLoopOf(Stmt& branch, Block& out) {
    const auto loop = std::ranges::find_if(branch.body, [](const Stmt& one) { return !one.Is(Kind::kLet); });
    const std::optional<Range> range = loop == branch.body.end() ? std::nullopt : RangeOf(*loop);
    if (!range || !branch.otherwise.empty() || ConstantOf(range->step) != 1 || BreaksOut(loop->body)) return;
    const std::optional<std::int64_t> passes = PassesOf(*loop, definitions_);
    std::vector<Reduction> parts = ReductionsOf(*loop).value_or(std::vector<Reduction>());
    if (parts.empty() || passes.value_or(kShortestLoop) < kShortestLoop) return;

    Block shared(branch.body.begin(), loop);
    std::vector<Expr> wholes;
    Substitution own;
    for (Reduction& part : parts) {
      wholes.push_back(part.variable);
      own[wholes.back()] = Declare(shared, part.variable->text + "_part", part.Start());
      part.variable = own[wholes.back()];
    }
    Block terms = Substitute(loop->body, own);
    if (!IsCommon(shared) || !IsCommon(terms) || dependence_.Of(range->first + range->limit) != 0) return;
    const Type count = passes ? kInt : kLong;
    const Expr term = Variable("term", count);
    terms.insert(terms.begin(), Let(loop->target, range->first + term));
    shared.push_back(
        Commented("The whole group shares this loop.",
                  For(term, PlaceInGroup(scheduling_).first,
                      passes ? Expr(*passes) : Cast(count, range->limit) - Cast(count, range->first),
                      GroupSize(), std::move(terms))));
    const std::vector<Expr> totals = TotalsOfGroup(scheduling_, parts, GroupSize(), shared);
    Append(out, Clone(std::move(shared)));
    scheduling_.line = loop->line;
    *loop = If(Truth(true), {});
    for (std::size_t at = 0; at < parts.size(); ++at)
      loop->body.push_back(Assign(wholes[at], parts[at].Combine(wholes[at], totals[at])));
  }

  Scheduling& scheduling_;
  std::array<std::int64_t, 3> local_;
  Definitions definitions_;
  Dependence dependence_;
};

void ReduceInTwoStages(Scheduling& scheduling, const ReduceInGroup& /*parameters*/) {
  Kernel& kernel = scheduling.kernel;
  RequireIndependentWorkItems(kernel);
  if (!Contains(kernel.body, Kind::kBarrier)) throw Decline("it has no barriers");
  const std::array<std::int64_t, 3> local = scheduling.RequireLocalSize();
  if (local[1] * local[2] == 1) {
    kernel.body = RewriteTrees(kernel.body, local[0], [&](const std::vector<Tree>& trees) {
      scheduling.line = trees.front().line;
      return InTwoStages(scheduling, trees, local[0]);
    });
  }
  kernel.body = WithoutDeadCode(LoneLoops(scheduling, local).Share(kernel.body));
  if (!scheduling.line) throw Decline("it has no tree, and no sum that one work-item makes for its group");
  scheduling.summary = "make the group's reduction in two stages";
}

const Registration kReduceInTwoStages(ReduceInTwoStages, kInlinesAll);

}  // namespace

std::vector<Expr> TotalsOfGroup(Scheduling& scheduling, const std::vector<Reduction>& parts,
                                std::int64_t group_size, Block& out) {
  std::vector<Tree> trees;
  std::vector<Expr> totals;
  for (const auto& [variable, function] : parts) {
    const Expr all = AddLocalArray(scheduling, variable->text + 's', variable.type(), {group_size});
    out.push_back(Assign(Index(all, PlaceInGroup(scheduling).first), variable));
    trees.push_back({.array = all, .function = function, .count = group_size});
    totals.push_back(Index(all, 0));
  }
  out.push_back(Barrier());
  Append(out, InTwoStages(scheduling, trees, group_size));
  out.push_back(Barrier());
  return totals;
}

}  // namespace clgauge::source::nest
