#include "source/nest/inductions.h"

#include <algorithm>
#include <utility>

#include "source/nest/effects.h"
#include "source/nest/loops.h"

namespace clgauge::source::nest {
namespace {

// Makes an assignment declare a new variable, which the rest of its block then names.
void Redeclare(Block& block, Block::iterator assignment) {
  const Expr fresh = Variable(assignment->target->text, assignment->target.type());
  std::ranges::move(Substitute(Block(assignment + 1, block.end()), {{assignment->target, fresh}}),
                    assignment + 1);
  assignment->kind = Kind::kLet;
  assignment->target = fresh;
}

// What a statement of a loop's body adds to a variable that nothing else in the loop changes. Null if it is
// no such statement.
Expr IncrementOf(const Stmt& one, const Stmt& loop) {
  if (!one.Is(Kind::kAssign) || !one.target.Is(Op::kVariable) || IsMemory(one.target)) return {};
  const Type& type = one.target.type();
  int assignments = 0;
  Visit(loop.body, [&](const Stmt& other) { assignments += static_cast<int>(other.target == one.target); });
  const bool is_index =
      type.is_pointer() || (type.is_integer() && type.is_scalar() && type.bytes >= kInt.bytes);
  const bool adds = one.value.Is(Op::kBinary, "+") && one.value[0] == one.target;
  return is_index && adds && assignments == 1 && IsInvariant(one.value[1], loop) && IsHarmless(one.value[1])
             ? one.value[1]
             : Expr();
}

// `dead` are the variables whose values nothing needs after the loop.
void RemoveInductions(Stmt& loop, const std::set<Expr>& dead) {
  const std::optional<Range> range = RangeOf(loop);
  for (std::size_t at = 0; range && ConstantOf(range->step) == 1 && at < loop.body.size(); ++at) {
    const Expr variable = loop.body[at].target;
    const Expr increment = dead.contains(variable) ? IncrementOf(loop.body[at], loop) : Expr();
    if (!increment) continue;
    const Type type = variable.type().is_pointer() ? kLong : variable.type().Plain();
    const Expr passes = Cast(type, loop.target) - Cast(type, range->first);
    Redeclare(loop.body, loop.body.begin() + static_cast<std::ptrdiff_t>(at++));
    loop.body.insert(loop.body.begin(), Assign(variable, variable + passes * Cast(type, increment)));
    Redeclare(loop.body, loop.body.begin());
  }
}

}  // namespace

Block WithoutInductions(Block block) {
  const std::set<Expr> addressed = AddressedIn(block);
  std::set<Expr> own;
  for (auto one = block.begin(); one != block.end(); ++one) {
    one->body = WithoutInductions(std::move(one->body));
    one->otherwise = WithoutInductions(std::move(one->otherwise));
    if (one->Is(Kind::kLet) && !addressed.contains(one->target)) own.insert(one->target);
    if (!one->Is(Kind::kLoop)) continue;
    const Block later(one + 1, block.end());
    std::set<Expr> dead = own;
    std::erase_if(dead, [&](const Expr& variable) { return Mentions(later, variable); });
    RemoveInductions(*one, dead);
  }
  return block;
}

}  // namespace clgauge::source::nest
