#include "source/nest/loops.h"

#include <algorithm>
#include <array>

#include "source/nest/effects.h"

namespace clgauge::source::nest {
namespace {

bool AddsTo(const Expr& value, const Expr& sum) {
  if (value == sum) return true;
  // A float may take terms that are doubles.
  if (value.Is(Op::kCast)) return sum.type().is_float() && value.type().is_float() && AddsTo(value[0], sum);
  if (value.Is(Op::kCall, "fma") || value.Is(Op::kCall, "mad")) return AddsTo(value[2], sum);
  if (value.Is(Op::kBinary, "+")) return AddsTo(value[0], sum) || AddsTo(value[1], sum);
  return value.Is(Op::kBinary, "-") && AddsTo(value[0], sum);
}

// What an assignment does to its variable, which its value names once. Empty if it is no reduction.
std::string FunctionOf(const Stmt& assignment) {
  const Expr& value = assignment.value;
  if (AddsTo(value, assignment.target)) return "+";
  return IsReducing(value) && std::ranges::count(value->operands, assignment.target) == 1 ? value->text : "";
}

int UsesOf(const Expr& variable, const Stmt& root) {
  int uses = 0;
  AnyPart(root, [&](const Expr& part) {
    uses += static_cast<int>(part == variable);
    return false;
  });
  return uses;
}

}  // namespace

bool IsInvariant(const Expr& expression, const Stmt& within) {
  return !ReadsMemory(expression) && !AnyStatement(within, [&](const Stmt& one) {
    const Expr changed = one.target ? OwnerOf(one.target) : Expr();
    if (changed && Mentions(expression, changed)) return true;
    // What a pointer changes may be any variable.
    const bool is_indirect = std::ranges::any_of(OwnAccessesOf(one), [](const Access& access) {
      return access.writes && access.place.type().space == Space::kPrivate;
    });
    return is_indirect && !ConstantOf(expression);
  });
}

std::optional<Range> RangeOf(const Stmt& loop) {
  const Expr& counter = loop.target;
  if (!loop.Is(Kind::kLoop) || !counter || !counter.type().is_integer() ||
      counter.type().bytes < kInt.bytes) {
    return std::nullopt;
  }
  const Expr& test = loop.condition;
  const Expr& next = Unconverted(loop.next);
  if (!IsComparison(test) || !next.Is(Op::kBinary, "+")) return std::nullopt;
  const bool is_mirrored = test->text.starts_with('>');
  const bool is_first = Unconverted(next[0]) == counter;
  if (!is_mirrored && !test->text.starts_with('<')) return std::nullopt;
  if (test[is_mirrored ? 1 : 0] != counter || (!is_first && Unconverted(next[1]) != counter))
    return std::nullopt;
  const Range range{loop.value, test[is_mirrored ? 0 : 1] + (test->text.ends_with('=') ? 1 : 0),
                    Cast(counter.type(), next[is_first ? 1 : 0])};
  const bool holds = IsInvariant(range.first, loop) && IsInvariant(range.limit, loop) &&
                     IsInvariant(range.step, loop) && ConstantOf(range.step).value_or(1) > 0;
  return holds ? std::optional(range) : std::nullopt;
}

std::optional<std::int64_t> PassesOf(const Stmt& loop, const Definitions& definitions) {
  const std::optional<Range> range = RangeOf(loop);
  if (!range) return std::nullopt;
  const auto length =
      (definitions.PolynomialOf(range->limit) - definitions.PolynomialOf(range->first)).AsConstant();
  const auto step = definitions.PolynomialOf(range->step).AsConstant();
  if (!length || step.value_or(0) <= 0) return std::nullopt;
  return *length <= 0 ? 0 : (*length - 1) / *step + 1;
}

bool IsReducing(const Expr& operation) {
  return operation.Is(Op::kBinary, "+") ||
         std::ranges::any_of(std::array{"min", "max", "fmin", "fmax"},
                             [&](const char* name) { return operation.Is(Op::kCall, name); });
}

Expr Reduction::Combine(const Expr& one, const Expr& other) const {
  return function == "+" ? Cast(one.type(), Binary("+", one, other))
                         : Call(function, one.type(), {one, other});
}

Expr Reduction::Start() const { return function == "+" ? Zero(variable.type()) : variable; }
bool Reduction::Rounds() const { return variable.type().is_float(); }

std::optional<std::vector<Reduction>> ReductionsOf(const Stmt& loop) {
  const std::set<Expr> own = DeclaredIn(loop.body);
  if (!std::ranges::includes(own, AddressedIn(loop.body), std::less<>())) return std::nullopt;
  std::vector<Reduction> reductions;
  for (const Expr& variable : AssignedIn(loop.body)) {
    if (own.contains(variable)) continue;
    std::set<std::string> functions;
    int uses = 0;
    Visit(loop.body, [&](const Stmt& one) {
      if (!one.Is(Kind::kAssign) || one.target != variable) return;
      functions.insert(FunctionOf(one));
      uses += 2;
    });
    if (functions.size() != 1 || functions.contains("") || uses != UsesOf(variable, loop))
      return std::nullopt;
    reductions.push_back({variable, *functions.begin()});
  }
  return reductions;
}

}  // namespace clgauge::source::nest
