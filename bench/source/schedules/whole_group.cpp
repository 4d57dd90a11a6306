// For a CPU: one work-item does the work of a whole group, with a loop over the group between each two
// barriers. Each loop takes only the work-items that have something to do, or else takes them in vectors.
#include <algorithm>
#include <array>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/definitions.h"
#include "source/nest/effects.h"
#include "source/nest/hazards.h"
#include "source/nest/loops.h"
#include "source/nest/trees.h"
#include "source/schedules/relaunch.h"
#include "source/schedules/sums_in_registers.h"
#include "source/schedules/vector_sums.h"
#include "source/schedules/vectorise.h"

namespace clgauge::source::nest {
namespace {

constexpr std::int64_t kLongestUnrolledRow = 256;
constexpr std::size_t kMostStatementsInVectors = 400;

// No other thread sees a group's local memory.
Block WithoutLocalAtomics(Stmt one) {
  static const std::map<std::string, std::string> operators{
      {"add", "+"}, {"inc", "+"}, {"sub", "-"}, {"dec", "-"}, {"and", "&"}, {"or", "|"}, {"xor", "^"}};
  const Expr call = one.value;
  if (!IsCall(call, CallKind::kAtomic) || call[0].type().element->space != Space::kLocal ||
      call[0].type().element->is_volatile)
    return {std::move(one)};
  const std::string name = call->text.substr(call->text.find('_') + 1);
  Block out;
  const Expr place = Index(Declare(out, "at", call[0]), 0);
  const Expr old =
      out.emplace_back(Let(one.target ? one.target : Variable("old", call.type()), place)).target;
  const Expr operand = call->operands.size() > 1 ? call->operands.back() : Expr(1);
  Expr value = operand;
  if (operators.contains(name)) value = Binary(operators.at(name), old, operand);
  if (name == "min" || name == "max") value = Call(name, old.type(), {old, operand});
  if (name == "cmpxchg") value = Select(Equal(old, call[1]), operand, old);
  out.push_back(Assign(place, value));
  return out;
}

// One thread adds faster in a row than in a tree.
Block InOneLoop(Scheduling& scheduling, const std::vector<Tree>& trees) {
  Block loops;
  for (const Tree& tree : trees) {
    const Type type = tree.array.type().element->Plain();
    const Reduction reduction{Variable(tree.array->text + "_total", type), tree.function};
    const Expr& total = reduction.variable;
    const Expr at = Variable("at", kInt);
    Append(loops, {Let(total, tree.function == "+" ? Zero(type) : Index(tree.array, 0)),
                   Repeat(at, tree.count, {Assign(total, reduction.Combine(total, Index(tree.array, at)))}),
                   Assign(Index(tree.array, tree.result), total)});
    if (reduction.Rounds()) scheduling.terms.Permit(contract::Permission::kRounding);
    scheduling.line = tree.line;
  }
  return {If(Equal(Id("get_local_id", 0), 0), std::move(loops))};
}

// The values of a counter for which a region's guard holds.
class Narrowing {
 public:
  Narrowing(const Axis& axis, const Block& region)
      : axis_(axis), limit_(axis.count), region_(If(Truth(true), region)), definitions_(region) {
    auto [declarations, guard, core] = SplitGuard(region);
    std::vector<Expr> others = Conjuncts(guard);
    std::erase_if(others, [&](const Expr& test) { return Absorb(definitions_.Resolve(test)); });
    Append(declarations, others.empty() ? core : Block{If(Conjunction(others), core)});
    rest_ = std::move(declarations);
  }

  bool is_sparse() const { return is_sparse_; }
  const Block& rest() const { return rest_; }
  Stmt Loop(Block body) const { return For(axis_.counter, first_, limit_, step_, std::move(body)); }

 private:
  // `integer - counter`, if that is the same for all of them.
  Expr BesideCounter(const Polynomial& integer) const {
    const Expr rest = (integer - Polynomial::Of(axis_.counter)).ToExpr();
    return !Mentions(rest, axis_.counter) && IsHarmless(rest) && IsInvariant(rest, region_) ? rest : Expr();
  }

  bool Absorb(const Expr& test) {
    if (!IsComparison(test) || test->text == "!=" || !test[0].type().is_integer()) return false;
    if (test->text == "==" && ConstantOf(test[1]) == 0 && Unconverted(test[0]).Is(Op::kBinary, "%"))
      return AbsorbMultiples(Unconverted(test[0]));
    if (!(test[0].type() == kInt) || ConstantOf(step_) != 1) return false;
    const Polynomial difference = Polynomial::Of(test[0]) - Polynomial::Of(test[1]);
    const bool is_mirrored = !BesideCounter(difference);
    const Expr beside = BesideCounter(is_mirrored ? difference * -1 : difference);
    // Only an id itself is sure to lie far from where an int wraps around.
    if (!beside || !ConstantOf(BesideOrSelf(test[is_mirrored ? 1 : 0]))) return false;
    const Expr bound = Cast(kLong, test[is_mirrored ? 0 : 1]) - BesideOrSelf(test[is_mirrored ? 1 : 0]);
    const auto clamped = [&](const Expr& value) {
      return Cast(kInt, Call("clamp", kLong, {Cast(kLong, value), Zero(kLong), Integer(axis_.count, kLong)}));
    };
    const bool is_strict = !test->text.ends_with('=');
    const bool is_equality = test->text == "==";
    if (is_equality || (test->text[0] == '<') != is_mirrored)
      limit_ = Min(limit_, clamped(bound + (is_strict ? 0 : 1)));
    if (is_equality || (test->text[0] == '>') != is_mirrored)
      first_ = Max(first_, clamped(bound + (is_strict ? 1 : 0)));
    is_sparse_ = is_sparse_ || is_equality;
    return true;
  }

  Expr BesideOrSelf(const Expr& integer) const {
    const Expr beside = BesideCounter(Polynomial::Of(integer));
    return beside ? beside : integer;
  }

  // (counter + shift) % divisor == 0
  bool AbsorbMultiples(const Expr& remainder) {
    const std::int64_t shift = ConstantOf(BesideOrSelf(remainder[0])).value_or(-1);
    const Expr& divisor = remainder[1];
    if (shift < 0 || shift > axis_.count || !Mentions(remainder[0], axis_.counter) ||
        ConstantOf(first_) != 0 || ConstantOf(step_) != 1 || Mentions(divisor, axis_.counter) ||
        !IsHarmless(divisor) || !IsInvariant(divisor, region_)) {
      return false;
    }
    Type size = divisor.type().Plain();
    size.kind = Type::Kind::kUnsigned;
    step_ = Cast(kInt,
                 Call("clamp", size,
                      {Call("abs", size, {divisor}), Integer(1, size), Integer(axis_.count + shift, size)}));
    first_ = shift == 0 ? Expr(0) : (step_ - shift % step_) % step_;
    return is_sparse_ = true;
  }

  Axis axis_;
  Expr first_ = 0;
  Expr limit_;
  Expr step_ = 1;
  bool is_sparse_ = false;
  Stmt region_;
  Definitions definitions_;
  Block rest_;
};

class GroupLoops {
 public:
  GroupLoops(Scheduling& scheduling, const WholeGroup& shape, std::vector<Axis> axes)
      : scheduling_(scheduling), shape_(shape), axes_(std::move(axes)) {}

  Block Around(Block region) {
    const bool has_atomics =
        AnyPart(region, [](const Expr& part) { return IsCall(part, CallKind::kAtomic); });
    const Narrowing narrowing(axes_[0], region);
    Block inner;
    std::size_t looped = 1;
    if (shape_.lanes > 1 && !narrowing.is_sparse() && !has_atomics) inner = InVectors(region, looped);
    if (inner.empty()) {
      const auto in_scalars = [&](Stmt one) {
        const auto sums = shape_.lanes > 1 ? SumInVectors(scheduling_, one, shape_.lanes) : std::nullopt;
        return sums ? *sums : WithoutLocalAtomics(std::move(one));
      };
      inner = Rewrite(narrowing.rest(), in_scalars);
      inner = axes_[0].count == 1 ? Rewrite(std::move(region), in_scalars)
                                  : Block{narrowing.Loop(std::move(inner))};
    }
    for (std::size_t d = looped; d < axes_.size(); ++d) {
      if (axes_[d].count > 1) inner = {Repeat(axes_[d].counter, axes_[d].count, std::move(inner))};
    }
    return inner;
  }

  bool has_vectors = false;
  bool has_rows = false;

 private:
  // Empty if the region has no such form. `looped` tells how many dimensions it has loops for.
  Block InVectors(const Block& region, std::size_t& looped) try {
    const auto& [x, width] = axes_[0];
    if (width < shape_.lanes) return {};
    const Axis lanes{Variable("lane", kInt), shape_.lanes};
    const bool jams = shape_.rows > 1 && Contains(region, Kind::kLoop);
    const bool jams_rows = jams && axes_.size() > 1 && axes_[1].count % shape_.rows == 0;
    const Axis rows{Variable("dy", kInt), jams_rows ? shape_.rows : 1};
    const Axis vectors{Variable("dx", kInt),
                       jams && !jams_rows && width % (shape_.rows * lanes.count) == 0 ? shape_.rows : 1};
    const Expr first = width == lanes.count * vectors.count ? Expr(0) : x;
    Substitution places{{x, first + (vectors.count > 1 ? vectors.counter * lanes.count : 0) + lanes.counter}};
    if (jams_rows) places[axes_[1].counter] = axes_[1].counter + rows.counter;
    Block body =
        Guarded(width % lanes.count == 0 ? Truth(true) : Less(places[x], width), Substitute(region, places));
    body = Vectorise(scheduling_, std::move(body), lanes);
    if (rows.count * vectors.count > 1) body = Jam(std::move(body), {rows, vectors});
    if (first == x) body = {For(x, 0, width, lanes.count * vectors.count, std::move(body))};
    // The compiler then sees which store each later load meets.
    const bool only_copies = std::ranges::none_of(region, [](const Stmt& one) {
      return one.condition ||
             AnyPart(one, [](const Expr& part) { return part.Is(Op::kCall) || part.Is(Op::kBinary, "/"); });
    });
    if (first == x && only_copies && width <= kLongestUnrolledRow) body.front().unroll = kUnrollAll;
    if (jams_rows) body = {For(axes_[looped++].counter, 0, axes_[1].count, rows.count, std::move(body))};
    has_vectors = true;
    has_rows = has_rows || rows.count * vectors.count > 1;
    return body;
  } catch (const Decline&) {
    return {};
  }

  Scheduling& scheduling_;
  WholeGroup shape_;
  std::vector<Axis> axes_;  // by dimension
};

void MakeWholeGroup(Scheduling& scheduling, const WholeGroup& shape) {
  RequireIndependentWorkItems(scheduling.kernel);
  if (!CooperationIn(scheduling.kernel)) throw Decline("its groups do not work together");
  std::size_t statements = 0;
  Visit(scheduling.kernel.body, [&](const Stmt&) { ++statements; });
  if (shape.lanes > 1 && statements > kMostStatementsInVectors)
    throw Decline("it would take too long to compile as vectors");
  PromoteElements(scheduling);
  const std::array<std::int64_t, 3> local = scheduling.RequireLocalSize();
  if (shape.lanes > 1 && local[1] * local[2] == 1) {
    scheduling.kernel.body =
        RewriteTrees(scheduling.kernel.body, local[0],
                     [&](const std::vector<Tree>& trees) { return InOneLoop(scheduling, trees); });
  }
  Block head;
  std::vector<Axis> axes;
  std::vector<Position> positions;
  std::vector<contract::Expression> items;
  for (std::size_t d = 0; d < scheduling.Dimensions(); ++d) {
    axes.push_back({Variable(fmt::format("local_{}", "xyz"[d]), kInt), local.at(d)});
    const Expr group = Declare(head, fmt::format("group_{}", "xyz"[d]), Id("get_global_id", d));
    positions.push_back({group * local.at(d), local.at(d) > 1 ? axes.back().counter : 0, local.at(d), false});
    items.push_back(FloorDiv(contract::GlobalSize(d), local.at(d)));
  }
  head.front().comment = "One work-item runs a whole group, in a loop for each stretch between two barriers.";
  GroupLoops loops(scheduling, shape, axes);
  Block body = Renumber(scheduling, scheduling.kernel.body, positions).body;
  Append(head, Serialise(std::move(body), {axes.rbegin(), axes.rend()},
                         [&](Block region) { return loops.Around(std::move(region)); }));
  if ((shape.lanes > 1 && !loops.has_vectors) || (shape.rows > 1 && !loops.has_rows))
    throw Decline("no part of it fits such vectors");
  scheduling.kernel.body = std::move(head);
  LaunchAs(scheduling, items, {1});
  scheduling.summary = "run each group as one work-item";
  if (shape.lanes > 1) scheduling.summary += fmt::format(", in vectors of {}", shape.lanes);
  if (shape.rows > 1) scheduling.summary += fmt::format(", {} at a time", shape.rows);
}

const Registration kMakeWholeGroup(MakeWholeGroup, kInlinesAll);

}  // namespace
}  // namespace clgauge::source::nest
