#include "source/schedules/distribute.h"

#include <algorithm>
#include <map>
#include <utility>

#include "source/decline.h"
#include "source/nest/built_ins.h"
#include "source/nest/definitions.h"
#include "source/nest/dependence.h"
#include "source/nest/effects.h"
#include "source/nest/normalise.h"

namespace clgauge::source::nest {
namespace {

std::map<Expr, int> CountVariables(const Block& block) {
  std::map<Expr, int> uses;
  FindParts(block, [&](const Expr& part) {
    if (part.Is(Op::kVariable)) ++uses[part];
    return false;
  });
  return uses;
}

bool IsCheap(const Expr& value) {
  return IsHarmless(value) && !AnyPart(value, [](const Expr& part) {
           return part.type().is_float() || IsCall(part, CallKind::kRounded) ||
                  (part.Is(Op::kCall) && part->number != 0);
         });
}

class Distributor {
 public:
  Distributor(const Block& body, const std::vector<Axis>& axes, RegionLoops loops)
      : axes_(axes),
        jams_(!loops),
        loops_(std::move(loops)),
        definitions_(body),
        dependence_(body, Seeds(),
                    [this](const Stmt& one, const Dependence& known) { return IsApart(one, known); }),
        uses_(CountVariables(body)),
        addressed_(AddressedIn(body)) {}

  Block Distribute(const Block& block, bool is_spine) {
    Block out;
    Block pending;  // statements that share one nest of loops
    Axes shared = 0;
    for (const Stmt& one : block) {
      const Axes axes = dependence_.Of(one);
      if (axes != 0 && one.Is(Kind::kLet) && definitions_.ValueOf(one.target) && IsCheap(one.value)) {
        recomputed_.push_back(one);
        continue;
      }
      const bool is_plain =
          one.condition ? IsApart(one, dependence_) && !IsWorthJamming(one, is_spine && &one == &block.back())
                        : !one.Is(Kind::kBarrier) && !one.Is(Kind::kBreak);
      const bool can_pass = axes == 0 && one.Is(Kind::kLet) && (!one.value || IsHarmless(one.value));
      if (!can_pass && (!is_plain || axes != shared || (jams_ && ChangesMemory(one))))
        Flush(pending, shared, out);
      if (!is_plain) {
        Control(one, is_spine && &one == &block.back(), out);
      } else if (axes == 0) {
        out.push_back(one);
      } else {
        pending.push_back(one);
        shared = axes;
        if (jams_ && ChangesMemory(one)) Flush(pending, shared, out);
      }
    }
    Flush(pending, shared, out);
    return out;
  }

 private:
  // Without jamming, nothing is gained by telling the axes apart.
  Axes BitOf(std::size_t axis) const { return jams_ ? 1U << axis : 1; }

  std::map<Expr, Axes> Seeds() const {
    std::map<Expr, Axes> seeds;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) seeds[axes_[axis].counter] = BitOf(axis);
    return seeds;
  }

  bool IsApart(const Stmt& one, const Dependence& known) const {
    if (jams_) return (one.Is(Kind::kLoop) ? known.OfPasses(one) : known.Of(one.condition)) != 0;
    return !Contains(one, Kind::kBarrier) && (one.Is(Kind::kLoop) || !BreaksOut({one}));
  }

  bool IsWorthJamming(const Stmt& one, bool is_last) const {
    if (jams_ && Contains(one, Kind::kBarrier)) return true;  // which Control() declines
    return jams_ && one.Is(Kind::kIf) && !one.condition.Is(Op::kBinary, "==") &&
           (is_last || Contains(one.body, Kind::kLoop));
  }

  void Control(const Stmt& one, bool is_last, Block& out) {
    if (!one.condition) {
      if (jams_ || !one.Is(Kind::kBarrier)) out.push_back(one);
      return;
    }
    if ((one.Is(Kind::kLoop) ? dependence_.OfPasses(one) : dependence_.Of(one.condition)) == 0) {
      Stmt shared = one;
      shared.body = Distribute(one.body, is_last && one.Is(Kind::kIf));
      shared.otherwise = Distribute(one.otherwise, false);
      return out.push_back(std::move(shared));
    }
    if (!jams_ || Contains(one, Kind::kBarrier)) {
      throw Decline("its work-items may part at line {}, on the way to a barrier", one.line.number);
    }
    const Expr whole = Declare(out, "is_whole", Truth(true));
    Append(out,
           Looped({Assign(whole, And(whole, one.condition))}, dependence_.Of(one.condition), kUnrollAll));
    // An index that is no constant would take an array out of the registers.
    const bool has_arrays = AnyPart(one, [&](const Expr& part) { return elements_.contains(part); });
    Block each = Looped({one}, dependence_.Of(one), has_arrays ? kUnrollAll : 1);
    each.front() = Commented("At an edge, one after the other.", each.front());
    out.push_back(If(whole, Distribute(one.body, is_last), std::move(each)));
  }

  void Flush(Block& pending, Axes axes, Block& out) {
    std::map<Expr, int> uses = CountVariables(pending);
    Block inner;
    for (Stmt& one : std::exchange(pending, {})) {
      if (!one.Is(Kind::kLet) ||
          (uses[one.target] == uses_.at(one.target) && !addressed_.contains(one.target))) {
        inner.push_back(std::move(one));
        continue;
      }
      out.push_back(Commented(one.comment, Let(Expand(one.target))));
      if (one.value) Initialise(one.target, one.value, inner);
    }
    if (!inner.empty()) Append(out, Looped(std::move(inner), axes, kUnrollAll));
  }

  Expr Expand(const Expr& variable) {
    const Axes axes = dependence_.Of(variable);
    Type type = variable.type().Plain();
    for (std::size_t axis = axes_.size(); axis-- > 0;) {
      if ((axes & BitOf(axis)) != 0) type = ArrayOf(type, axes_[axis].count);
    }
    Expr array = Variable(variable->text, type);
    Expr& element = elements_[variable] = array;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      if ((axes & BitOf(axis)) != 0) element = Index(element, axes_[axis].counter);
    }
    return array;
  }

  // A loop would otherwise update an element of an array in every pass.
  Block WithScalarsInLoops(Block region) const {
    Block out;
    for (Stmt& one : region) {
      one.otherwise = WithScalarsInLoops(std::move(one.otherwise));
      if (one.Is(Kind::kIf)) one.body = WithScalarsInLoops(std::move(one.body));
      Substitution scalars;
      for (const Expr& variable : one.Is(Kind::kLoop) ? AssignedIn(one.body) : std::set<Expr>()) {
        if (!elements_.contains(variable) || !variable.type().is_number() || addressed_.contains(variable))
          continue;
        scalars[variable] = Declare(out, "own_" + variable->text, variable);
      }
      Append(out, Substitute(Block{std::move(one)}, scalars));
      for (const auto& [variable, scalar] : scalars) out.push_back(Assign(variable, scalar));
    }
    return out;
  }

  Block Looped(Block inner, Axes axes, int unroll) const {
    std::map<Expr, int> uses = CountVariables(inner);
    const std::set<Expr> declared = DeclaredIn(inner);
    for (std::size_t at = recomputed_.size(); at-- > 0;) {
      const Stmt& let = recomputed_[at];
      if (!uses.contains(let.target) || declared.contains(let.target)) continue;
      // No earlier, since it may name what these statements compute.
      const auto user =
          std::ranges::find_if(inner, [&](const Stmt& one) { return Mentions(one, let.target); });
      inner.insert(user, Let(let.target, let.value));
      uses.merge(CountVariables({let}));
    }
    if (loops_) inner = WithScalarsInLoops(std::move(inner));
    inner = Substitute(std::move(inner), elements_);
    if (loops_) return Clone(loops_(std::move(inner)));
    for (std::size_t axis = axes_.size(); axis-- > 0;) {
      if ((axes & BitOf(axis)) != 0)
        inner = {Repeat(axes_[axis].counter, axes_[axis].count, std::move(inner), unroll)};
    }
    return Clone(std::move(inner));
  }

  std::vector<Axis> axes_;
  bool jams_;
  RegionLoops loops_;
  Definitions definitions_;
  Dependence dependence_;
  std::map<Expr, int> uses_;
  std::set<Expr> addressed_;
  Block recomputed_;       // in the order of their declarations
  Substitution elements_;  // of the variables that have become arrays
};

Block Distributed(Block body, std::vector<Axis> axes, const RegionLoops& loops) {
  for (const Axis& axis : axes) {
    if (axis.count == 1) body = Substitute(std::move(body), {{axis.counter, 0}});
  }
  std::erase_if(axes, [](const Axis& axis) { return axis.count == 1; });
  return WithoutDeadCode(Distributor(body, axes, loops).Distribute(body, true));
}

}  // namespace

Block Jam(Block body, const std::vector<Axis>& tile) {
  // All loads before the first store, which the compiler could not move them past.
  body = Rewrite(std::move(body), [](Stmt one) -> Block {
    if (one.Is(Kind::kIf) && ReadsMemory(one.condition) && !one.condition.Is(Op::kBinary, "==") &&
        ChangesMemory(one)) {
      Block tested;
      one.condition = Declare(tested, "is_taken", Cast(kBool, one.condition));
      tested.push_back(std::move(one));
      return tested;
    }
    if (!one.Is(Kind::kAssign) || !IsMemory(one.target) || !one.value.type().is_number() ||
        !ReadsMemory(one.value)) {
      return {std::move(one)};
    }
    Stmt let = one;
    let.kind = Kind::kLet;
    let.target = Variable("result", one.value.type().Plain());
    return {let, Assign(one.target, let.target)};
  });
  return Distributed(std::move(body), tile, {});
}

Block Serialise(Block body, const std::vector<Axis>& group, const RegionLoops& loops) {
  return Distributed(std::move(body), group, loops);
}

}  // namespace clgauge::source::nest
