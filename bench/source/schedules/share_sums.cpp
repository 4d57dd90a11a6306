// A few work-items with a long sum each leave a GPU idle. This gives each sum to several "sharers", which
// take every n-th term and add up their parts in local memory. The first of them then runs the rest of the
// kernel.
#include <algorithm>
#include <utility>

#include "source/nest/effects.h"
#include "source/nest/loops.h"
#include "source/nest/normalise.h"
#include "source/schedules/relaunch.h"
#include "source/schedules/sums_in_registers.h"

namespace clgauge::source::nest {
namespace {

constexpr std::int64_t kShortestSum = 64;

const Stmt* FirstLoopOf(const Block& block) {
  const Stmt* first = nullptr;
  Visit(block, [&](const Stmt& one) { first = first == nullptr && one.Is(Kind::kLoop) ? &one : first; });
  return first;
}

// What leads up to the first loop, with `instead` in its place.
Block UpToLoop(const Block& block, const Block& instead) {
  Block lead;
  for (const Stmt& one : block) {
    if (one.Is(Kind::kLoop)) break;
    if (Contains(one, Kind::kLoop)) {
      const bool is_taken = Contains(one.body, Kind::kLoop);
      lead.push_back(If(is_taken ? one.condition : Not(one.condition),
                        UpToLoop(is_taken ? one.body : one.otherwise, instead)));
      return lead;
    }
    if (ChangesMemory(one)) throw Decline("it stores before its first loop");
    lead.push_back(one);
  }
  Append(lead, instead);
  return lead;
}

// Counts the terms apart from the counter, which could wrap around on its way past the limit.
Stmt EveryNth(const Stmt& loop, const Range& range, const Expr& sharer, std::size_t sharers, Block body) {
  if (ConstantOf(range.first) == 0 && loop.target.type() == kInt) {
    Stmt shared = For(loop.target, sharer, range.limit, sharers, std::move(body));
    shared.unroll = loop.unroll;
    return shared;
  }
  const Type count{.kind = Type::Kind::kUnsigned, .bytes = loop.target.type().bytes};
  const Expr term = Variable("term", count);
  body.insert(body.begin(), Let(loop.target, Cast(count, range.first) + term));
  Stmt shared =
      For(term, sharer, Cast(count, range.limit) - Cast(count, range.first), sharers, std::move(body));
  shared.unroll = loop.unroll;
  return If(Less(range.first, range.limit), {std::move(shared)});
}

void Share(Scheduling& scheduling, const ShareSums& parameters) {
  Kernel& kernel = scheduling.kernel;
  RequireFreeWorkItems(kernel);
  PromoteElements(scheduling);
  const auto [sharers, sums, are_neighbours] = parameters;
  const std::size_t dimensions = scheduling.Dimensions();
  const Expr me = Id("get_local_id", 0);
  Block head;
  const Expr sharer = Declare(head, "sharer", sums == 1 ? me : are_neighbours ? me % sharers : me / sums);
  head.front().comment = fmt::format("{} work-items share each sum.", sharers);
  const Expr item = Declare(head, "item",
                            Id("get_group_id", 0) * sums + (sums == 1        ? 0
                                                            : are_neighbours ? me / sharers
                                                                             : me % sums));
  std::vector<Position> positions{{.first = item, .may_overshoot = sums > 1}};
  std::vector<contract::Expression> items{RoundUp(contract::GlobalSize(0), static_cast<std::int64_t>(sums)) *
                                          static_cast<std::int64_t>(sharers)};
  for (std::size_t d = 1; d < dimensions; ++d) {
    positions.push_back({.first = Id("get_global_id", d), .may_overshoot = false});
    items.push_back(contract::GlobalSize(d));
  }
  scheduling.Require(contract::AtMost{items[0], std::numeric_limits<std::int32_t>::max()},
                     "it has enough work-items");
  const auto [body, inside] = Renumber(scheduling, kernel.body, positions);

  const Stmt* loop = FirstLoopOf(body);
  const std::optional<Range> range = loop == nullptr ? std::nullopt : RangeOf(*loop);
  if (!range || ConstantOf(range->step) != 1 || BreaksOut(loop->body))
    throw Decline("it has no first loop that counts up by one to its end");
  if (PassesOf(*loop, Definitions(body)).value_or(kShortestSum) < kShortestSum)
    throw Decline("its first loop is short");
  const std::optional<std::vector<Reduction>> reductions = ReductionsOf(*loop);
  if (!reductions || reductions->empty() || ChangesMemory(*loop))
    throw Decline("its first loop does more than make sums");

  Block starts;
  Block stores;
  Block steps;
  Block totals;
  Substitution parts;
  const Expr gap = Variable("gap", kInt);
  for (const Reduction& reduction : *reductions) {
    const Type type = reduction.variable.type().Plain();
    const Expr part = parts[reduction.variable] =
        Declare(head, reduction.variable->text + "_part", Zero(type));
    const Expr all = Variable(reduction.variable->text + "_parts",
                              ArrayOf(type.In(Space::kLocal), static_cast<std::int64_t>(sharers * sums)));
    kernel.statics.push_back(Let(all));
    if (reduction.function != "+") starts.push_back(Assign(part, reduction.Start()));
    stores.push_back(Assign(Index(all, me), part));
    steps.push_back(
        Assign(Index(all, me),
               reduction.Combine(Index(all, me), Index(all, me + gap * (are_neighbours ? 1 : sums)))));
    totals.push_back(Assign(reduction.variable, reduction.Combine(reduction.variable, Index(all, me))));
    if (reduction.Rounds()) scheduling.terms.Permit(contract::Permission::kRounding);
  }
  starts.push_back(EveryNth(*loop, *range, sharer, sharers, Substitute(loop->body, parts)));
  Append(head, Clone(Guarded(inside, UpToLoop(body, starts))));
  Append(head, stores);
  head.push_back(
      {Kind::kLoop, gap, sharers / 2, Less(0, gap), gap / 2, {Barrier(), If(Less(sharer, gap), steps)}});
  const Expr counter = loop->target;
  Append(head, Guarded(And(Equal(sharer, 0), inside), Rewrite(body, [&](Stmt one) {
                         return one.target == counter ? totals : Block{std::move(one)};
                       })));
  kernel.body = WithoutDeadCode(std::move(head));
  LaunchAs(scheduling, items, {sharers * sums});
  scheduling.summary = fmt::format("share each sum among {} work-items", sharers);
  scheduling.line = loop->line;
}

const Registration kShare(Share);

}  // namespace
}  // namespace clgauge::source::nest
