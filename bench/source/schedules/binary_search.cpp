// A loop that walks a sorted table until a comparison holds can start where a binary search says that it will
// end. No host can know that the table is sorted, so each group looks, and walks as before if it is not.
#include <algorithm>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/effects.h"
#include "source/nest/hazards.h"
#include "source/nest/loops.h"
#include "source/schedules/relaunch.h"
#include "source/schedules/sums_in_registers.h"

namespace clgauge::source::nest {
namespace {

// A loop that does nothing in a pass for which `goes_on` holds, but count.
struct Search {
  Stmt counted;  // without its body
  Expr goes_on;
};

// Of `if (found) { ...; break; }`, after some declarations.
Expr ConditionToGoOn(const Block& pass) {
  Substitution values;
  for (const Stmt& one : pass) {
    if (one.Is(Kind::kLet) && one.value && !HasEffects(one.value)) {
      values[one.target] = Substitute(one.value, values);
      continue;
    }
    const auto leaves = [](const Block& arm) { return !arm.empty() && arm.back().Is(Kind::kBreak); };
    const bool ends = &one == &pass.back() && one.Is(Kind::kIf) && leaves(one.body) && one.otherwise.empty();
    return ends ? Not(Substitute(one.condition, values)) : Expr();
  }
  return {};
}

std::optional<Search> AsSearch(const Stmt& loop, const Block& kernel) {
  Stmt counted = loop;
  if (!loop.target) {
    // The counter is read after the loop. It must have its first value still.
    if (loop.body.empty() || !loop.body.back().Is(Kind::kAssign)) return std::nullopt;
    counted.target = loop.body.back().target;
    counted.next = loop.body.back().value;
    counted.body.pop_back();
    Visit(kernel, [&](const Stmt& one) {
      if (one.Is(Kind::kLet) && one.target == counted.target) counted.value = one.value;
    });
    const bool is_reset = AnyStatement(kernel, [&](const Stmt& one) {
      return one.Is(Kind::kAssign) && one.target == counted.target && one.value != counted.next;
    });
    if (!counted.value || is_reset || AddressedIn(kernel).contains(counted.target)) return std::nullopt;
  }
  const std::vector<Expr> tests = Conjuncts(loop.condition);
  const Expr goes_on = tests.size() == 2 && counted.body.empty() ? tests[1]
                       : tests.size() == 1                       ? ConditionToGoOn(counted.body)
                                                                 : Expr();
  if (!goes_on) return std::nullopt;
  counted.condition = tests[0];
  return Search{std::move(counted), goes_on};
}

class Bisector {
 public:
  explicit Bisector(Scheduling& scheduling) : scheduling_(scheduling), definitions_(scheduling.kernel.body) {}

  Block Bisect(Stmt loop) {
    const std::optional<Search> search =
        loop.Is(Kind::kLoop) ? AsSearch(loop, scheduling_.kernel.body) : std::nullopt;
    const std::optional<Range> range = search ? RangeOf(search->counted) : std::nullopt;
    if (!range || ConstantOf(range->step) != 1) return {std::move(loop)};
    const Expr& counter = search->counted.target;
    const bool is_negated = search->goes_on.Is(Op::kUnary, "!");
    const Expr test = is_negated ? search->goes_on[0] : search->goes_on;
    if (!IsComparison(test) || test->text == "==" || test->text == "!=") return {std::move(loop)};
    const bool is_mirrored = Mentions(test[1], counter);
    const Expr entry = definitions_.Resolve(test[is_mirrored ? 1 : 0]);
    const Range whole{definitions_.Resolve(range->first), definitions_.Resolve(range->limit), range->step};
    if (Mentions(test[is_mirrored ? 0 : 1], counter) || !CanRead(entry, counter, whole))
      return {std::move(loop)};

    const bool rises = ((test->text[0] == '<') != is_mirrored) != is_negated;
    const Expr sorted = Look(entry, counter, whole, rises);
    Block out;
    const Expr low = loop.target ? Declare(out, "low", loop.value) : counter;
    const Expr high = Variable("high", counter.type().Plain());
    Block halve;
    const Expr middle = Declare(halve, "middle", low + (high - low) / 2);
    halve.push_back(If(Substitute(search->goes_on, {{counter, middle}}), {Assign(low, middle + 1)},
                       {Assign(high, middle)}));
    out.push_back(If(sorted, {Let(high, range->limit), While(Less(low, high), std::move(halve))}));
    out.front().comment = "Skips what the loop would pass over.";
    scheduling_.line = loop.line;
    if (loop.target) loop.value = low;
    out.push_back(std::move(loop));
    return out;
  }

  Block looks;

 private:
  // Whether any work-item may read the whole table, at the kernel's start, and sees what the loop would.
  bool CanRead(const Expr& entry, const Expr& counter, const Range& range) {
    const auto is_foreign = [&](const Expr& part) {
      return (part.Is(Op::kVariable) && part != counter && !scheduling_.IsParameter(part)) ||
             IsCall(part, CallKind::kWorkItem);
    };
    const std::vector<Access> reads = AccessesOf(entry);
    if (reads.size() != 1 || reads[0].call || AnyPart(entry, is_foreign)) return false;
    Expr element = reads[0].place;
    while (element.Is(Op::kMember)) element = element[0];
    const auto stride = element.Is(Op::kIndex) ? Polynomial::Of(element[1]).Stride(counter) : std::nullopt;
    if (!stride || stride->AsConstant().value_or(0) <= 0 || !scheduling_.IsParameter(element[0]) ||
        element.type().space == Space::kLocal)
      return false;
    const Block& body = scheduling_.kernel.body;
    if (std::ranges::any_of(AccessesOf(body), [&](const Access& one) {
          return one.writes && definitions_.RootOf(one.place) == element[0];
        }))
      return false;
    std::vector<contract::Condition> needs;
    const auto first = scheduling_.OnHost(Substitute(element[1], {{counter, range.first}}), needs);
    const auto last = scheduling_.OnHost(Substitute(element[1], {{counter, range.limit - 1}}), needs);
    if (!first || !last) return false;
    needs.emplace_back(contract::AtMost{0, *first});
    needs.emplace_back(contract::AtMost{(*last + 1) * element.type().Size(),
                                        contract::BytesOf(scheduling_.IndexOf(element[0]))});
    scheduling_.RequireIntIndices(element[0], element.type().Size());
    return scheduling_.TryRequire(needs) && scheduling_.TryRequireUnaliased(element[0], body, false);
  }

  // Returns whether the table is in order. A NaN is in no order.
  Expr Look(const Expr& entry, const Expr& counter, const Range& range, bool rises) {
    const auto [id, size] = PlaceInGroup(scheduling_);
    const Expr flag = Variable("has_disorder", kInt.In(Space::kLocal));
    scheduling_.kernel.statics.push_back(Let(flag));
    looks.push_back(
        Commented("The group looks whether the table is sorted.", If(Equal(id, 0), {Assign(flag, 0)})));
    looks.push_back(Barrier());
    const Expr disorder = Declare(looks, "sees_disorder", Truth(false));
    const Expr pairs = Declare(
        looks, "pairs", Select(Less(range.first, range.limit), Cast(kInt, range.limit - range.first) - 1, 0));
    const Expr pair = Variable("pair", kInt);
    const auto at = [&](int later) {
      return Substitute(entry, {{counter, Cast(counter.type(), range.first + pair + later)}});
    };
    // A CPU's work-items run one after the other, so one of them may as well read in order.
    const bool is_shared = !scheduling_.device().is_cpu();
    const Stmt check =
        For(pair, is_shared ? id : 0, pairs, is_shared ? size : 1,
            {Assign(disorder, Binary("|", disorder, Not(Binary(rises ? "<=" : ">=", at(0), at(1)))))});
    looks.push_back(is_shared ? check : If(Equal(id, 0), {check}));
    looks.push_back(If(disorder, {Do(Call("atomic_or", kInt, {AddressOf(flag), 1}))}));
    looks.push_back(Barrier());
    return Declare(looks, "is_sorted", Equal(flag, 0));
  }

  Scheduling& scheduling_;
  Definitions definitions_;
};

void SearchByHalves(Scheduling& scheduling, const BinarySearch& /*parameters*/) {
  RequireIndependentWorkItems(scheduling.kernel);
  PromoteElements(scheduling);
  Bisector bisector(scheduling);
  Block body = Rewrite(scheduling.kernel.body, [&](Stmt one) { return bisector.Bisect(std::move(one)); });
  if (bisector.looks.empty()) throw Decline("no loop of it walks a table until a comparison holds");
  Append(bisector.looks, std::move(body));
  scheduling.kernel.body = std::move(bisector.looks);
  scheduling.summary = "search by halves where the table is sorted";
}

const Registration kSearchByHalves(SearchByHalves);

}  // namespace
}  // namespace clgauge::source::nest
