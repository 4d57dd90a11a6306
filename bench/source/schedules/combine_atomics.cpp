// Atomics at one address wait for each other, and loops of compare-exchange retry all the more. Each
// work-item combines its terms in a register, the group combines those, and one work-item makes one atomic.
#include <algorithm>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/effects.h"
#include "source/nest/hazards.h"
#include "source/nest/normalise.h"
#include "source/schedules/reduce_in_group.h"
#include "source/schedules/staging.h"

namespace clgauge::source::nest {
namespace {

// A statement that combines a term with what an address holds, and does nothing else.
struct Update {
  Expr pointer;
  Expr term;
  std::string function;  // as in Reduction
  std::string atomic;    // the built-in that passes a total on
};

std::optional<Update> UpdateByAtomic(const Stmt& one) {
  const Expr& call = one.value;
  if (!one.Is(Kind::kCall) || !IsCall(call, CallKind::kAtomic)) return std::nullopt;
  const std::string prefix = call->text.substr(0, call->text.find('_') + 1);
  const std::string name = call->text.substr(prefix.size());
  const Expr term = Cast(call.type(), call->operands.size() > 1 ? call[1] : 1);
  if (name == "add" || name == "inc") return Update{call[0], term, "+", prefix + "add"};
  if (name == "sub" || name == "dec") return Update{call[0], Unary("-", term), "+", prefix + "add"};
  if (name == "min" || name == "max") return Update{call[0], term, name, call->text};
  return std::nullopt;
}

// Follows the bits through one pass of a loop, whether casts or unions carry them. It adds a float if it
// offers what it expects plus a term, and ends just when it finds what it expects.
class RetryLoop {
 public:
  explicit RetryLoop(const Stmt& loop) : loop_(loop), changing_(AssignedIn(loop.body)) {
    changing_.merge(DeclaredIn(loop.body));
  }

  std::optional<Update> AsUpdate() {
    if (!loop_.Is(Kind::kLoop) || loop_.target || ConstantOf(loop_.condition) != 1) return std::nullopt;
    if (!std::ranges::all_of(loop_.body, [&](const Stmt& one) { return Follow(one); }) || !ends_)
      return std::nullopt;
    return update_;
  }

 private:
  static Expr HolderOf(const Expr& place) {
    const bool is_union = place.Is(Op::kMember) && place[0].Is(Op::kVariable) &&
                          place[0].type().kind == Type::Kind::kRecord && !place[0].type().fields &&
                          place.type().is_scalar() && place.type().Size() == place[0].type().Size();
    return is_union ? place[0] : place;
  }

  Expr BitsOf(const Expr& value) const {
    const bool converts = value.Is(Op::kCast) && value.type().is_integer() && value[0].type().is_integer();
    if ((converts || (value.Is(Op::kCall) && value->text.starts_with("as_"))) &&
        value.type().Size() == value[0].type().Size())
      return BitsOf(value[0]);
    const Expr holder = HolderOf(value);
    if (holder.Is(Op::kVariable) && !IsMemory(holder))
      return bits_.contains(holder) ? bits_.at(holder) : holder;
    if (value.Is(Op::kBinary, "+") && value.type().is_float())
      return Call("sum", value.type(), {BitsOf(value[0]), BitsOf(value[1]), value[0], value[1]});
    if (value.Is(Op::kBinary, "==") && value[0].type().is_integer())
      return Call("same", kBool, {BitsOf(value[0]), BitsOf(value[1])});
    if (value.Is(Op::kBinary, "!=") && value[0].type().is_integer()) return Unary("!", BitsOf(Not(value)));
    if (value.Is(Op::kUnary, "!")) return Not(BitsOf(value[0]));
    return Variable("unknown", value.type().Plain());
  }

  bool Follow(const Stmt& one) {
    if (one.Is(Kind::kIf)) {
      const Expr test = BitsOf(one.condition);
      ends_ = update_ && one.body.size() == 1 && one.body[0].Is(Kind::kBreak) && one.otherwise.empty() &&
              test.Is(Op::kCall, "same") && std::set{test[0], test[1]} == std::set{expected_, found_};
      return ends_;
    }
    if (one.condition || !one.target || IsMemory(one.target)) return false;
    const Expr holder = HolderOf(one.target);
    if (!holder.Is(Op::kVariable) || (HasEffects(one.value) && !Exchange(one.value))) return false;
    if (one.value) bits_[holder] = HasEffects(one.value) ? found_ : BitsOf(one.value);
    return true;
  }

  bool Exchange(const Expr& call) {
    if (update_ || !call->text.ends_with("_cmpxchg") || MentionsAny(call[0], changing_)) return false;
    expected_ = BitsOf(call[1]);
    const Expr offered = BitsOf(call[2]);
    if (!offered.Is(Op::kCall, "sum") || !offered.type().is_scalar()) return false;
    const std::size_t old = offered[0] == expected_ ? 0 : 1;
    const Expr& term = offered[3 - old];
    if (offered[old] != expected_ || MentionsAny(term, changing_)) return false;
    update_ = {call[0], term, "+", call->text};
    return true;
  }

  const Stmt& loop_;
  std::set<Expr> changing_;
  Substitution bits_;
  Expr expected_;
  Expr found_ = Variable("found", kUint);
  std::optional<Update> update_;
  bool ends_ = false;
};

Expr NeutralOf(const Update& update) {
  const Type type = update.term.type().Plain();
  if (update.function == "+") return Zero(type);
  const std::int64_t least = type.kind == Type::Kind::kSigned
                                 ? std::numeric_limits<std::int64_t>::min() >> (64 - 8 * type.bytes)
                                 : 0;
  return Integer(update.function == "max" ? least : ~least, type);
}

Block PassedOn(const Update& update, const Expr& total) {
  const Type type = total.type().Plain();
  if (!type.is_float()) return {Do(Call(update.atomic, type, {update.pointer, total}))};
  const Type bits = update.pointer.type().element->Plain();
  const auto as = [](const Type& other, const Expr& value) {
    return Call("as_" + Declaration(other), other, {value});
  };
  Block out;
  Block pass;
  const Expr expected = Declare(out, "expected", Zero(bits));
  const Expr found =
      Declare(pass, "found",
              Call(update.atomic, bits, {update.pointer, expected, as(bits, as(type, expected) + total)}));
  Append(pass, {If(Equal(found, expected), {Break()}), Assign(expected, found)});
  out.push_back(While(Truth(true), std::move(pass)));
  return out;
}

// Where the kernel does not mind, its groups become large, and each work-item takes several of the original's
// in turn. Returns the size of the groups.
std::int64_t SettleGroups(Scheduling& scheduling, std::int64_t turns) {
  Kernel& kernel = scheduling.kernel;
  if (CooperationIn(kernel) || AsksAboutGroups(kernel)) {
    if (turns > 1) throw Decline("it asks about its groups");
    const std::array<std::int64_t, 3> local = scheduling.RequireLocalSize();
    return local[0] * local[1] * local[2];
  }
  const auto size = static_cast<std::int64_t>(std::min<std::size_t>(scheduling.device().max_group_size, 256));
  const Expr turn = Variable("turn", kInt);
  std::vector<Position> positions{{(Id("get_group_id", 0) * turns + turn) * size + Id("get_local_id", 0)}};
  std::vector<contract::Expression> items{CeilDiv(contract::GlobalSize(0), turns * size) * size};
  for (std::size_t d = 1; d < scheduling.Dimensions(); ++d) {
    positions.push_back({.first = Id("get_group_id", d), .may_overshoot = false});
    items.push_back(contract::GlobalSize(d));
  }
  auto [body, inside] = Renumber(scheduling, kernel.body, positions);
  kernel.body = {Repeat(turn, turns, Guarded(inside, std::move(body)))};
  LaunchAs(scheduling, items, {static_cast<std::size_t>(size)});
  return size;
}

void Combine(Scheduling& scheduling, const CombineAtomics& parameters) {
  Kernel& kernel = scheduling.kernel;
  RequireIndependentWorkItems(kernel);
  const std::int64_t group_size = SettleGroups(scheduling, parameters.turns);
  const Definitions definitions(kernel.body);
  const auto is_own_id = [](const Expr& part) { return IdsInGroup().contains(part); };
  std::vector<Update> updates;  // one for each address
  std::vector<Reduction> parts;
  std::set<Expr> scratch;  // what the loops that are gone assigned to
  Block body;
  Block rest = Rewrite(kernel.body, [&](Stmt one) -> Block {
    std::optional<Update> update = one.Is(Kind::kLoop) ? RetryLoop(one).AsUpdate() : UpdateByAtomic(one);
    if (!update || update->pointer.type().element->space != Space::kGlobal) return {std::move(one)};
    update->pointer = definitions.Resolve(update->pointer);
    if (!IsFunctionOf(scheduling, update->pointer, {}) || AnyPart(update->pointer, is_own_id))
      return {std::move(one)};
    const auto at = static_cast<std::size_t>(std::ranges::find(updates, update->pointer, &Update::pointer) -
                                             updates.begin());
    if (at == updates.size()) {
      updates.push_back(*update);
      parts.push_back({Declare(body, "my_part", NeutralOf(*update)), update->function});
    }
    const auto differs = [&](const Update& other) {
      return definitions.RootOf(Index(other.pointer, 0)) == definitions.RootOf(Index(update->pointer, 0)) &&
             (other.atomic != update->atomic || !(other.term.type() == update->term.type()));
    };
    if (std::ranges::any_of(updates, differs)) throw Decline("it changes one buffer in different ways");
    scratch.merge(AssignedIn(one.body));
    scheduling.line = one.line;
    return {Assign(parts[at].variable, parts[at].Combine(parts[at].variable, update->term))};
  });
  if (updates.empty()) throw Decline("it has no atomic at an address that its group shares");
  body.front().comment = "The group combines its terms, and then makes one atomic.";
  Append(body, std::move(rest));
  const std::vector<Expr> totals = TotalsOfGroup(scheduling, parts, group_size, body);
  body = WithoutDeadCode(std::move(body));
  Block last;
  for (std::size_t at = 0; at < updates.size(); ++at) {
    const Expr root = definitions.RootOf(Index(updates[at].pointer, 0));
    const auto is_there = [&](const Access& access) { return definitions.RootOf(access.place) == root; };
    if (!root || std::ranges::any_of(AccessesOf(body), is_there) ||
        !scheduling.TryRequireUnaliased(root, kernel.body, true) ||
        AnyPart(body, [&](const Expr& part) { return scratch.contains(part); }))
      throw Decline("it also reads what its atomics make");
    // A group that has no term must not touch the address.
    last.push_back(If(Binary("!=", totals[at], NeutralOf(updates[at])), PassedOn(updates[at], totals[at])));
  }
  body.push_back(If(Equal(PlaceInGroup(scheduling).first, 0), std::move(last)));
  kernel.body = std::move(body);
  scheduling.summary =
      fmt::format("make one atomic for the terms of {} work-items", group_size * parameters.turns);
}

const Registration kCombine(Combine, kInlinesAll);

}  // namespace
}  // namespace clgauge::source::nest
