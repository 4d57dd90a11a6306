#include "source/schedules/interior.h"

#include <algorithm>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/effects.h"
#include "source/nest/loops.h"
#include "source/nest/normalise.h"
#include "source/schedules/relaunch.h"

namespace clgauge::source::nest {
namespace {

class EdgeRemover {
 public:
  EdgeRemover(const Block& body, const std::vector<Axis>& tile, Expr lanes)
      : definitions_(body), declared_(DeclaredIn(body)), lanes_(std::move(lanes)) {
    for (const Axis& axis : tile) {
      extremes_[axis.counter] = {0, axis.count - 1};
      axes_.insert(axis.counter);
    }
    Visit(body, [&](const Stmt& one) {
      const std::optional<Range> range = RangeOf(one);
      if (!range || !(one.target.type() == kInt) || !ConstantOf(range->step)) return;
      const Expr first = definitions_.Resolve(range->first);
      const Expr limit = definitions_.Resolve(range->limit);
      if (IsFixed(first) && IsFixed(limit))
        extremes_[one.target] = {Polynomial::Of(first), Polynomial::Of(limit) - 1};
    });
  }

  Replacer Settling(bool is_guard) {
    return [this, is_guard](const Expr& part) -> Expr {
      if (part->operands.size() < 2 || !(part[0].type() == kInt) || !(IsComparison(part) || Clamps(part)))
        return {};
      if (!(is_guard ? MentionsAny(definitions_.Resolve(part), axes_)
                     : Mentions(definitions_.Resolve(part), lanes_)))
        return {};
      const Expr settled = IsComparison(part) ? TruthOf(part) : Unclamped(part);
      settles_more_ = settles_more_ || (settled && !is_guard);
      return settled ? Replace(settled, Settling(is_guard)) : settled;
    };
  }

  std::optional<Expr> Condition() const {
    Expr all = Truth(true);
    for (const Polynomial& least : needs_) all = And(all, Binary(">=", least.ToExpr(kLong), 0));
    return settles_more_ ? std::optional(all) : std::nullopt;
  }

 private:
  bool IsFixed(const Expr& resolved) const {
    return IsHarmless(resolved) && !MentionsAny(resolved, declared_) && !MentionsAny(resolved, axes_);
  }

  // The least that `greater - less - gap` can be in the tile. Nothing if that cannot be told.
  std::optional<Polynomial> Least(const Expr& greater, const Expr& less, std::int64_t gap) const {
    const Expr difference = definitions_.Resolve(Binary("-", greater, less));
    if (AnyPart(difference, [](const Expr& part) { return part.type() == kUint; }))
      return std::nullopt;  // it may wrap around
    Polynomial least = Polynomial::Of(difference) - gap;
    for (const auto& [counter, ends] : extremes_) {
      const std::optional<Polynomial> stride = least.Stride(counter);
      if (!stride || !stride->AsConstant()) return std::nullopt;
      least = least +
              *stride * ((*stride->AsConstant() > 0 ? ends.first : ends.second) - Polynomial::Of(counter));
    }
    return IsFixed(least.ToExpr()) && least.AsConstant().value_or(0) >= 0 ? std::optional(least)
                                                                          : std::nullopt;
  }

  bool Assume(const Expr& greater, const Expr& less, std::int64_t gap) {
    const std::optional<Polynomial> least = Least(greater, less, gap);
    if (!least) return false;
    // Of two that differ by a constant, one implies the other.
    const auto similar = std::ranges::find_if(
        needs_, [&](const Polynomial& other) { return (other - *least).AsConstant().has_value(); });
    if (similar == needs_.end()) {
      needs_.push_back(*least);
    } else if ((*similar - *least).AsConstant() > 0) {
      *similar = *least;
    }
    return true;
  }

  bool Moves(const Expr& value) const { return MentionsAny(definitions_.Resolve(value), axes_); }

  Expr TruthOf(const Expr& test) {
    if (Moves(test[0]) == Moves(test[1])) return {};
    const bool is_left_bound = Moves(test[1]);
    const bool is_lower = ConstantOf(definitions_.Resolve(test[is_left_bound ? 0 : 1])).has_value();
    const bool left_is_greater = is_lower != is_left_bound;
    const bool holds = test->text == "!=" || test->text[0] == (left_is_greater ? '>' : '<');
    const bool holds_if_equal = test->text.ends_with('=') && test->text != "!=";
    const bool is_assumed =
        Assume(test[left_is_greater ? 0 : 1], test[left_is_greater ? 1 : 0], holds == holds_if_equal ? 0 : 1);
    return is_assumed ? Truth(holds) : Expr();
  }

  Expr Unclamped(const Expr& call) {
    if (call->text == "clamp")
      return Least(call[2], call[0], 0) && Assume(call[0], call[1], 0) && Assume(call[2], call[0], 0)
                 ? call[0]
                 : Expr();
    if (Moves(call[0]) == Moves(call[1])) return {};
    const Expr& value = call[Moves(call[0]) ? 0 : 1];
    const Expr& bound = call[Moves(call[0]) ? 1 : 0];
    return (call->text == "min" ? Assume(bound, value, 0) : Assume(value, bound, 0)) ? value : Expr();
  }

  Definitions definitions_;
  std::set<Expr> declared_;
  std::set<Expr> axes_;
  Expr lanes_;
  std::map<Expr, std::pair<Polynomial, Polynomial>> extremes_;  // of the axes and the counters
  std::vector<Polynomial> needs_;                               // none may be below 0
  bool settles_more_ = false;
};

}  // namespace

std::optional<Interior> InteriorOf(const Block& body, const std::vector<Axis>& tile, const Expr& lanes) {
  EdgeRemover remover(body, tile, lanes);
  auto [declarations, guard, core] = SplitGuard(body);
  Block inner = Replace(std::move(declarations), remover.Settling(false));
  inner.push_back(
      If(Replace(guard, remover.Settling(true)), Replace(std::move(core), remover.Settling(false))));
  const std::optional<Expr> condition = remover.Condition();
  return condition ? std::optional(Interior{*condition, Clone(Simplified(std::move(inner)))}) : std::nullopt;
}

}  // namespace clgauge::source::nest
