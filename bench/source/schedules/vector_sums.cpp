// For a CPU: a compiler may not add floats in another order, so each term of a sum waits for the last one.
// This keeps a vector of partial sums.
#include "source/schedules/vector_sums.h"

#include <utility>

#include "source/nest/effects.h"
#include "source/nest/loops.h"
#include "source/schedules/relaunch.h"
#include "source/schedules/sums_in_registers.h"
#include "source/schedules/vectorise.h"

namespace clgauge::source::nest {
namespace {

constexpr std::int64_t kLongestUnrolled = 256;  // in terms

Expr Total(const Reduction& reduction, Expr parts, Block& out) {
  while (parts.type().count > 1) {
    const Type half = parts.type().WithLanes(parts.type().count / 2);
    parts = Declare(out, fmt::format("{}{}", reduction.variable->text, half.count),
                    reduction.Combine(Member(parts, {"lo", half, -1}), Member(parts, {"hi", half, -1})));
  }
  return parts;
}

void MakeVectorSums(Scheduling& scheduling, const VectorSums& parameters) {
  RequireFreeWorkItems(scheduling.kernel);
  PromoteElements(scheduling);
  scheduling.kernel.body = Rewrite(scheduling.kernel.body, [&](Stmt one) {
    const std::optional<Block> sums = SumInVectors(scheduling, one, parameters.lanes);
    if (sums) scheduling.line = one.line;
    return sums.value_or(Block{std::move(one)});
  });
  if (!scheduling.line) throw Decline("it has no inner loop that only makes sums");
  // In larger groups a driver may put its loop over the work-items inside these loops.
  Rebind(scheduling, {1});
  scheduling.summary = fmt::format("add {} terms at a time, in a vector", parameters.lanes);
}

const Registration kMakeVectorSums(MakeVectorSums, kInlinesAll);

}  // namespace

std::optional<Block> SumInVectors(Scheduling& scheduling, const Stmt& loop, std::int64_t lanes) try {
  const std::optional<Range> range = RangeOf(loop);
  if (!range || ConstantOf(range->step) != 1 || Contains(loop.body, Kind::kLoop) || BreaksOut(loop.body) ||
      ChangesMemory(loop) || PassesOf(loop, Definitions(scheduling.kernel.body)).value_or(lanes) < lanes) {
    return std::nullopt;
  }
  const std::optional<std::vector<Reduction>> reductions = ReductionsOf(loop);
  if (!reductions || reductions->empty()) return std::nullopt;

  Block out;
  Substitution parts;
  for (const Reduction& reduction : *reductions) {
    if (!reduction.variable.type().is_scalar() || reduction.variable.type().is_bool()) return std::nullopt;
    parts[reduction.variable] = Declare(out, reduction.variable->text + "_parts",
                                        Cast(reduction.variable.type().WithLanes(lanes), reduction.Start()));
  }
  out.front().comment = fmt::format("{} terms at a time, and then the rest.", lanes);
  const Type count{.kind = Type::Kind::kUnsigned, .bytes = loop.target.type().bytes};
  const Expr passes =
      Select(Less(range->first, range->limit), Cast(count, range->limit) - Cast(count, range->first), 0);
  const Expr rest =
      Declare(out, "rest", Cast(loop.target.type(), Cast(count, range->first) + passes / lanes * lanes));
  const Axis axis{Variable("lane", kInt), lanes};
  const Block pass = Substitute(Clone(loop.body), {{loop.target, loop.target + axis.counter}});
  Append(out, Clone({For(loop.target, range->first, rest, lanes, Vectorise(scheduling, pass, axis, parts))}));
  if (PassesOf(loop, Definitions(scheduling.kernel.body)).value_or(kLongestUnrolled + 1) <= kLongestUnrolled)
    out.back().unroll = kUnrollAll;
  for (const Reduction& reduction : *reductions) {
    const Expr total = Total(reduction, parts.at(reduction.variable), out);
    out.push_back(Assign(reduction.variable, reduction.Combine(reduction.variable, total)));
    if (reduction.Rounds()) scheduling.terms.Permit(contract::Permission::kRounding);
  }
  out.emplace_back(loop).value = rest;
  return out;
} catch (const Decline&) {
  return std::nullopt;
}

}  // namespace clgauge::source::nest
