#include "source/nest/dependence.h"

#include <numeric>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/effects.h"

namespace clgauge::source::nest {

Dependence::Dependence(const Block& block, std::map<Expr, Axes> seeds,
                       const std::function<bool(const Stmt&, const Dependence&)>& is_apart)
    : axes_(std::move(seeds)) {
  for (const auto& [seed, axes] : axes_) all_ |= axes;
  const std::set<Expr> declared = DeclaredIn(block);
  for (const Expr& variable : AddressedIn(block)) {
    if (declared.contains(variable)) axes_[variable] = all_;
  }
  while (std::exchange(has_grown_, false)) Spread(block, is_apart);
}

Axes Dependence::Of(const Expr& expression) const {
  if (!expression) return 0;
  if (IsCall(expression, CallKind::kAtomic) || IsCall(expression, CallKind::kUnknown)) return all_;
  if (expression.Is(Op::kVariable) || IsCall(expression, CallKind::kWorkItem)) {
    const auto found = axes_.find(expression);
    return found == axes_.end() ? 0 : found->second;
  }
  Axes axes = 0;
  for (const Expr& operand : expression->operands) axes |= Of(operand);
  return axes;
}

Axes Dependence::Of(const Stmt& statement) const {
  Axes axes = 0;
  AnyStatement(statement, [&](const Stmt& one) {
    for (const Expr& part : PartsOf(one)) axes |= Of(part);
    return false;
  });
  return axes;
}

Axes Dependence::OfPasses(const Stmt& loop) const { return Of(loop.condition) | OfBreaks(loop.body); }

Axes Dependence::OfBreaks(const Block& block) const {
  Axes axes = 0;
  for (const Stmt& one : block) {
    if (one.Is(Kind::kIf) && (BreaksOut(one.body) || BreaksOut(one.otherwise))) {
      axes |= Of(one.condition) | OfBreaks(one.body) | OfBreaks(one.otherwise);
    }
  }
  return axes;
}

void Dependence::Raise(const Expr& variable, Axes axes) {
  Axes& known = axes_[variable];
  has_grown_ = has_grown_ || (known | axes) != known;
  known |= axes;
}

void Dependence::Spread(const Block& block,
                        const std::function<bool(const Stmt&, const Dependence&)>& is_apart) {
  for (const Stmt& one : block) {
    if (one.Is(Kind::kAssign)) {
      const Expr owner = OwnerOf(one.target);
      if (!owner) continue;
      const auto outside = static_cast<std::ptrdiff_t>(depths_[owner]);
      Raise(owner, std::reduce(controls_.begin() + outside, controls_.end(), Of(one.value) | Of(one.target),
                               std::bit_or()));
    } else if (one.target) {
      depths_[one.target] = controls_.size();
      Raise(one.target, Of(one.value) | Of(one.next));
    }
    if (!one.condition) continue;
    const Axes own = one.Is(Kind::kLoop) ? OfPasses(one) : Of(one.condition);
    controls_.push_back(is_apart && is_apart(one, *this) ? Of(one) : own);
    Spread(one.body, is_apart);
    Spread(one.otherwise, is_apart);
    controls_.pop_back();
  }
}

std::map<Expr, Axes> IdsInGroup() {
  std::map<Expr, Axes> ids;
  for (std::size_t d = 0; d < 3; ++d)
    ids[WorkItem("get_global_id", d)] = ids[WorkItem("get_local_id", d)] = 1U << d;
  return ids;
}

std::map<Expr, Axes> IdsInLaunch() {
  std::map<Expr, Axes> ids = IdsInGroup();
  for (std::size_t d = 0; d < 3; ++d) ids[WorkItem("get_group_id", d)] = 1U << d;
  return ids;
}

}  // namespace clgauge::source::nest
