#include "source/nest/definitions.h"

#include "source/nest/built_ins.h"
#include "source/nest/effects.h"

namespace clgauge::source::nest {
namespace {

// A chain of values that each name the last one twice would grow beyond all bounds.
constexpr int kLargestResolved = 120;

int SizeOf(const Expr& root) {
  int size = 0;
  Visit(root, [&](const Expr&) { ++size; });
  return size;
}

}  // namespace

Definitions::Definitions(const Block& block) : changed_(AssignedIn(block)) {
  const std::set<Expr> addressed = AddressedIn(block);
  changed_.insert(addressed.begin(), addressed.end());
  Visit(block, [&](const Stmt& let) {
    if (!let.Is(Kind::kLet) || !let.value || !IsStable(let.target) || !IsStable(let.value)) return;
    if (!let.target.type().is_number() && !let.target.type().is_pointer()) return;
    values_[let.target] = let.value;
    if (const Expr whole = Resolve(let.value); SizeOf(whole) <= kLargestResolved)
      resolved_[let.target] = whole;
  });
  FindRoots(block, addressed);
}

// A root is set by the first value, and lost for good by another one.
void Definitions::FindRoots(const Block& block, const std::set<Expr>& addressed) {
  for (Substitution before; before != roots_ || before.empty();) {
    before = roots_;
    Visit(block, [&](const Stmt& one) {
      if (!one.target || !one.value || !one.target.type().is_pointer() || !one.target.Is(Op::kVariable))
        return;
      const Expr root = addressed.contains(one.target) ? Expr() : RootOfPointer(one.value);
      const bool is_parameter =
          one.Is(Kind::kAssign) && !roots_.contains(one.target) && !DeclaredIn(block).contains(one.target);
      Expr& known = roots_.try_emplace(one.target, is_parameter ? one.target : root).first->second;
      if (known != root) known = {};
    });
    if (roots_.empty()) break;
  }
}

bool Definitions::IsStable(const Expr& expression) const {
  bool is_stable = !HasEffects(expression) && !ReadsMemory(expression);
  VisitReads(expression,
             [&](const Expr& place) { is_stable = is_stable && !changed_.contains(OwnerOf(place)); });
  return is_stable;
}

Expr Definitions::ValueOf(const Expr& variable) const {
  const auto found = values_.find(variable);
  return found == values_.end() ? Expr() : found->second;
}

Expr Definitions::Resolve(const Expr& expression) const { return Substitute(expression, resolved_); }

Expr Definitions::RootOf(const Expr& place) const {
  if (place.Is(Op::kVariable)) return place;
  if (!place.Is(Op::kIndex) && !place.Is(Op::kMember)) return {};
  return place[0].type().is_pointer() ? RootOfPointer(place[0]) : RootOf(place[0]);
}

Expr Definitions::RootOfPointer(const Expr& pointer) const {
  switch (pointer->op) {
    case Op::kVariable:
      return roots_.contains(pointer) ? roots_.at(pointer) : pointer;
    case Op::kAddress:
      return RootOf(pointer[0]);
    case Op::kCast:
    case Op::kBinary:
      return pointer[0].type().is_pointer() ? RootOfPointer(pointer[0]) : Expr();
    case Op::kSelect:
      return RootOfPointer(pointer[1]) == RootOfPointer(pointer[2]) ? RootOfPointer(pointer[1]) : Expr();
    default:
      return {};
  }
}

}  // namespace clgauge::source::nest
