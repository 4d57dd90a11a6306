#include "source/nest/normalise.h"

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/definitions.h"
#include "source/nest/effects.h"

namespace clgauge::source::nest {
namespace {

Block TakeFrom(Block& block, std::size_t first) {
  const auto begin = block.begin() + static_cast<std::ptrdiff_t>(first);
  Block rest(std::make_move_iterator(begin), std::make_move_iterator(block.end()));
  block.erase(begin, block.end());
  return rest;
}

// What follows a branch that jumps goes into its other arm. Where that is not enough, a flag says so.
class JumpRemover {
 public:
  explicit JumpRemover(std::int64_t label) : label_(label) {}

  Block Remove(Block block) const {
    Block whole{Let(done_, Truth(false))};
    Append(whole, Structure(std::move(block)));
    return whole;
  }

  bool MayJump(const Stmt& statement) const {
    return AnyStatement(statement, [&](const Stmt& one) { return IsJump(one); });
  }

 private:
  bool IsJump(const Stmt& statement) const { return statement.Is(Kind::kJump) && statement.value == label_; }

  bool AlwaysJumps(const Block& block) const {
    return std::ranges::any_of(block, [&](const Stmt& one) {
      return IsJump(one) || (one.Is(Kind::kIf) && AlwaysJumps(one.body) && AlwaysJumps(one.otherwise));
    });
  }

  Block LeaveLoops(Stmt loop) const {
    loop.body = Rewrite(std::move(loop.body), [&](Stmt one) -> Block {
      if (IsJump(one)) return {Assign(done_, Truth(true)), Break()};
      if (one.Is(Kind::kLoop) && Mentions(one, done_)) return {std::move(one), If(done_, {Break()})};
      return {std::move(one)};
    });
    return {std::move(loop)};
  }

  Block Structure(Block block) const {
    const auto first = std::ranges::find_if(block, [&](const Stmt& one) { return MayJump(one); });
    if (first == block.end()) return block;
    Block rest = TakeFrom(block, static_cast<std::size_t>(first - block.begin()) + 1);
    Stmt last = std::move(block.back());
    block.pop_back();
    if (IsJump(last)) {
      block.push_back(Assign(done_, Truth(true)));
      return block;
    }
    if (last.Is(Kind::kLoop)) {
      Append(block, LeaveLoops(std::move(last)));
    } else {
      if (AlwaysJumps(last.body)) Append(last.otherwise, std::exchange(rest, {}));
      if (AlwaysJumps(last.otherwise)) Append(last.body, std::exchange(rest, {}));
      last.body = Structure(std::move(last.body));
      last.otherwise = Structure(std::move(last.otherwise));
      block.push_back(std::move(last));
    }
    if (!rest.empty()) block.push_back(If(Not(done_), Structure(std::move(rest))));
    return block;
  }

  Expr label_;
  Expr done_ = Variable("done", kBool);
};

// --- Declarations

// The fields that lead from a variable to a part of it, as "corner_x". Empty for anything but a number or an
// array in a struct.
std::string PathOf(const Expr& part) {
  if (!part.Is(Op::kMember) || !part[0].type().fields) return part.Is(Op::kVariable) ? part->text : "";
  const std::string before = PathOf(part[0]);
  return before.empty() ? "" : before + '_' + part->text;
}

bool IsField(const Expr& part) {
  return part.Is(Op::kMember) && !part.type().fields && OwnerOf(part) && !PathOf(part).empty();
}

std::set<Expr> UsedAsWholes(const Block& block) {
  const Block rest = Rewrite(
      Replace(block, [](const Expr& part) { return IsField(part) ? Variable("", part.type()) : Expr(); }),
      [](Stmt one) { return one.Is(Kind::kLet) && !one.value ? Block() : Block{std::move(one)}; });
  std::set<Expr> wholes = FindParts(rest, [](const Expr& part) { return part.Is(Op::kVariable); });
  wholes.merge(AddressedIn(block));
  return wholes;
}

// A struct that is only ever used field by field becomes a variable for each.
Block WithStructsSplit(Block block) {
  const std::set<Expr> whole = UsedAsWholes(block);
  const std::set<Expr> declared = DeclaredIn(block);
  Substitution fields;
  for (const Expr& field : FindParts(block, IsField)) {
    if (declared.contains(OwnerOf(field)) && !whole.contains(OwnerOf(field)))
      fields[field] = Variable(PathOf(field), field.type().Plain());
  }
  return Rewrite(Substitute(std::move(block), fields), [&](Stmt one) {
    Block lets;
    for (const auto& [field, variable] : one.Is(Kind::kLet) ? fields : Substitution()) {
      if (OwnerOf(field) == one.target) lets.push_back(Let(variable));
    }
    return lets.empty() ? Block{std::move(one)} : lets;
  });
}

// `if (x < 0) x = 0;` as `x = x < 0 ? 0 : x;`. Null for any other statement.
Expr ValueAfter(const Stmt& one, const Expr& variable) {
  if (one.Is(Kind::kAssign)) return one.target == variable && IsHarmless(one.value) ? one.value : Expr();
  if (!one.Is(Kind::kIf) || !IsHarmless(one.condition) || one.body.size() != 1 || one.otherwise.size() > 1)
    return {};
  const Expr yes = ValueAfter(one.body[0], variable);
  const Expr no = one.otherwise.empty() ? variable : ValueAfter(one.otherwise[0], variable);
  return yes && no ? Select(one.condition, yes, no) : Expr();
}

// What some statements do first with the value that a variable has before them.
enum class Fate { kKept, kRead, kOverwritten };

bool Overwrites(const Stmt& statement, const Expr& variable) {
  return statement.Is(Kind::kAssign) && statement.target == variable && !Mentions(statement.value, variable);
}

Fate FateOf(std::span<const Stmt> statements, const Expr& variable) {
  bool may_have_left = false;
  for (const Stmt& one : statements) {
    const bool is_read =
        std::ranges::any_of(PartsOf(one), [&](const Expr& part) { return Mentions(part, variable); });
    const Fate taken = FateOf(one.body, variable);
    const Fate other = FateOf(one.otherwise, variable);
    if (Overwrites(one, variable) || (!is_read && taken == Fate::kOverwritten && other == taken)) {
      return may_have_left ? Fate::kKept : Fate::kOverwritten;
    }
    if (is_read || taken == Fate::kRead || other == Fate::kRead) return Fate::kRead;
    may_have_left = may_have_left || (!one.Is(Kind::kLoop) && Contains(one, Kind::kBreak));
  }
  return Fate::kKept;
}

// Gives a block a variable of its own, if it does not need the value of the outer one.
void Shadow(Block& block, const Expr& variable) {
  if (FateOf(block, variable) == Fate::kRead || !AssignedIn(block).contains(variable)) return;
  const Expr own = Variable(variable->text, variable.type());
  block = Substitute(std::move(block), {{variable, own}});
  block.insert(block.begin(), Let(own));
}

bool IsOnlyStepped(std::span<const Stmt> statements, const Expr& variable) {
  return std::ranges::all_of(statements, [&](const Stmt& one) {
    return ValueAfter(one, variable) || !AnyStatement(one, [&](const Stmt& inner) {
             return inner.Is(Kind::kAssign) && OwnerOf(inner.target) == variable;
           });
  });
}

// Splits the variable that is declared at `first` wherever its old value has no more use.
void SplitLifetimes(Block& block, std::size_t first) {
  const Expr variable = block[first].target;
  const bool has_value = static_cast<bool>(block[first].value);
  for (std::size_t at = first + 1; at < block.size(); ++at) {
    Stmt& one = block[at];
    // An index that is worked out in steps gets a definition, which the analyses can see through.
    Expr step = variable.type().is_integer() && has_value ? ValueAfter(one, variable) : Expr();
    if (step && !IsOnlyStepped(std::span(block).subspan(at), variable)) step = {};
    if (step || Overwrites(one, variable)) {
      const Expr next = Variable(variable->text, variable.type());
      one = {.kind = Kind::kLet,
             .target = next,
             .value = step ? step : one.value,
             .comment = one.comment,
             .line = one.line};
      Append(block, Substitute(TakeFrom(block, at + 1), {{variable, next}}));
      return;
    }
    if (!one.condition || !Mentions(one, variable)) continue;
    if (FateOf(std::span(block).subspan(at + 1), variable) == Fate::kRead) continue;
    if (one.Is(Kind::kLoop) && (Mentions(one.condition, variable) || Mentions(one.next, variable))) continue;
    Shadow(one.body, variable);
    Shadow(one.otherwise, variable);
  }
}

void Localise(Block& block, const std::set<Expr>& addressed) {
  const std::set<Expr> assigned = AssignedIn(block);
  const std::set<Expr> declared = DeclaredIn(block);
  for (std::size_t at = 0; at < block.size(); ++at) {
    const Expr variable = block[at].target;
    if (!block[at].Is(Kind::kLet) || variable.type().is_array() || addressed.contains(variable)) continue;
    if (assigned.contains(variable) || !declared.contains(variable)) SplitLifetimes(block, at);
  }
  for (Stmt& statement : block) {
    Localise(statement.body, addressed);
    Localise(statement.otherwise, addressed);
  }
}

// --- Counters

// `let k = first; ... loop { ...; k = next; }`, where nothing else changes k and nothing reads it later.
void FindCounter(Block& block, std::size_t at, const std::set<Expr>& addressed) {
  Stmt& loop = block[at];
  if (loop.target || loop.body.empty() || !loop.body.back().Is(Kind::kAssign)) return;
  const Expr counter = loop.body.back().target;
  if (!counter.Is(Op::kVariable) || !counter.type().is_scalar() || addressed.contains(counter)) return;
  const auto names = [&](const Stmt& one) { return Mentions(one, counter); };
  const auto here = block.begin() + static_cast<std::ptrdiff_t>(at);
  const auto start = std::ranges::find_if(block.begin(), here, names);
  if (start == here || !start->Is(Kind::kLet) || start->target != counter || !start->value) return;
  if (std::any_of(start + 1, here, names) || std::any_of(here + 1, block.end(), names)) return;
  const Block between(start + 1, here);
  const bool can_wait = IsHarmless(start->value) && !MentionsAny(start->value, AssignedIn(between)) &&
                        !MentionsAny(start->value, addressed);
  const Block passes(loop.body.begin(), loop.body.end() - 1);
  const Expr next = loop.body.back().value;
  if (HasEffects(start->value) || (!between.empty() && !can_wait) || !Mentions(loop.condition, counter) ||
      AssignedIn(passes).contains(counter) || MentionsAny(next, DeclaredIn(passes))) {
    return;
  }
  loop.target = counter;
  loop.value = start->value;
  loop.next = next;
  loop.body.pop_back();
  if (loop.comment.empty()) loop.comment = start->comment;
  *start = If(Truth(false), {});
}

void FindCounters(Block& block, const std::set<Expr>& addressed) {
  for (std::size_t at = 0; at < block.size(); ++at) {
    FindCounters(block[at].body, addressed);
    FindCounters(block[at].otherwise, addressed);
    if (block[at].Is(Kind::kLoop)) FindCounter(block, at, addressed);
  }
}

// --- Dead code

Block Pruned(Stmt statement, const std::set<Expr>& unread) {
  if (statement.Is(Kind::kIf)) {
    if (const auto known = ConstantOf(statement.condition))
      return *known != 0 ? statement.body : statement.otherwise;
    if (statement.body.empty() && statement.otherwise.empty()) return {};
    if (statement.body.empty()) {
      statement.condition = Not(statement.condition);
      std::swap(statement.body, statement.otherwise);
    }
  } else if (statement.Is(Kind::kLoop)) {
    if (statement.body.empty() && statement.target) return {};
  } else if (statement.target && unread.contains(OwnerOf(statement.target))) {
    if (!HasEffects(statement.value)) return {};
    statement.kind = Kind::kCall;
    statement.target = {};
  }
  return {std::move(statement)};
}

// --- Constants

Expr FoldedCall(const Expr& part) {
  if (!part.Is(Op::kCall) || part.type().kind != Type::Kind::kSigned ||
      !std::ranges::all_of(part->operands, [](const Expr& one) { return ConstantOf(one).has_value(); }))
    return part;
  const auto at = [&](std::size_t operand) { return *ConstantOf(part[operand]); };
  if (part->text == "clamp") return Integer(std::min(std::max(at(0), at(1)), at(2)), part.type());
  if (part->text == "min") return Integer(std::min(at(0), at(1)), part.type());
  return part->text == "max" ? Integer(std::max(at(0), at(1)), part.type()) : part;
}

Expr FoldedOnce(const Expr& part) {
  const auto is_named = [](const Expr& one) { return one.Is(Op::kInteger) && !one->text.empty(); };
  if (part.Is(Op::kSelect) && ConstantOf(part[0])) return part[ConstantOf(part[0]) != 0 ? 1 : 2];
  if (part.Is(Op::kBinary, "&&") && part.type().is_bool())
    return ConstantOf(part[1]) == 0 ? part[1] : And(part[0], part[1]);
  if (part.Is(Op::kBinary, "||") && part.type().is_bool())
    return ConstantOf(part[1]) == 1 ? part[1] : Or(part[0], part[1]);
  if (!part.type().is_scalar() || part.type().is_float() ||
      (!part.type().is_bool() && AnyPart(part, is_named)))
    return part;
  // The printer leaves out a number's conversion where it can.
  if (const auto value = ConstantOf(part); value && !part.Is(Op::kCast))
    return Cast(part.type(),
                *value >= 0 && !part.type().is_bool() ? Expr(*value) : Integer(*value, part.type()));
  if (part.Is(Op::kBinary, "+")) return part[0] + part[1];
  if (part.Is(Op::kBinary, "-")) return part[0] - part[1];
  if (part.Is(Op::kBinary, "*")) return part[0] * part[1];
  return FoldedCall(part);
}

Expr WithConstantsFolded(const Expr& root) {
  if (root->operands.empty()) return root;
  std::vector<Expr> operands = root->operands;
  for (Expr& operand : operands) operand = WithConstantsFolded(operand);
  return FoldedOnce(WithOperands(root, std::move(operands)));
}

}  // namespace

Stmt Jump(std::int64_t label) { return {.kind = Kind::kJump, .value = label}; }

Block WithoutJumps(Block block, std::int64_t label) {
  const JumpRemover remover(label);
  const bool jumps = std::ranges::any_of(block, [&](const Stmt& one) { return remover.MayJump(one); });
  return jumps ? remover.Remove(std::move(block)) : block;
}

Block Normalised(Block block) {
  block = WithStructsSplit(std::move(block));
  const std::set<Expr> addressed = AddressedIn(block);
  Localise(block, addressed);
  block = WithoutDeadCode(std::move(block));
  FindCounters(block, addressed);
  return WithoutDeadCode(std::move(block));
}

Block Simplified(Block block) {
  block = Replace(std::move(block), WithConstantsFolded);
  const Definitions definitions(block);
  return WithoutDeadCode(Rewrite(std::move(block), [&](Stmt one) -> Block {
    const auto holds = [&](const Expr& counter) {
      return ConstantOf(definitions.Resolve(Substitute(one.condition, {{one.target, counter}})));
    };
    if (!one.Is(Kind::kLoop) || !one.target) return {std::move(one)};
    if (holds(one.value) == 0) return {};
    if (holds(one.value) != 1 || holds(Substitute(one.next, {{one.target, one.value}})) != 0 ||
        BreaksOut(one.body))
      return {std::move(one)};
    if (!one.body.empty() && !one.comment.empty())
      one.body.front() = Commented(one.comment, one.body.front());
    return Replace(Substitute(std::move(one.body), {{one.target, one.value}}), WithConstantsFolded);
  }));
}

Block WithoutDeadCode(Block block) {
  for (std::size_t before = 0;;) {
    std::set<Expr> unread = DeclaredIn(block);
    std::size_t statements = 0;
    for (const Expr& variable : AddressedIn(block)) unread.erase(variable);
    Visit(block, [&](const Stmt& statement) {
      ++statements;
      VisitReads(statement, [&](const Expr& place) { unread.erase(OwnerOf(place)); });
    });
    if (statements == std::exchange(before, statements)) return block;
    block = Rewrite(std::move(block), [&](Stmt statement) { return Pruned(std::move(statement), unread); });
  }
}

}  // namespace clgauge::source::nest
