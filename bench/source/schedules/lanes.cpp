#include "source/schedules/lanes.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/effects.h"
#include "source/nest/print.h"

namespace clgauge::source::nest {
namespace {

constexpr std::int64_t kLongestStride = 1 << 20;

// Memory has no vectors of truths.
Expr AsStored(const Expr& place) {
  if (!place.type().is_bool()) return place;
  Type byte = place.type();
  byte.kind = Type::Kind::kSigned;
  return Index(Cast(PointerTo(byte), AddressOf(place)), 0);
}

}  // namespace

Lanes::Lanes(Scheduling& scheduling, const Block& body, const Axis& axis, const std::map<Expr, Axes>& seeds,
             Substitution vectors)
    : scheduling_(scheduling),
      axis_(axis),
      definitions_(body),
      dependence_(body, seeds),
      vectors_(std::move(vectors)),
      strides_{{axis.counter, 1}} {}

Type Lanes::VectorOf(const Type& scalar) const {
  if (!scalar.is_scalar() || (scalar.is_float() && scalar.bytes < kFloat.bytes) || scalar.is_volatile) {
    throw Decline("it has a {} for each work-item", Declaration(scalar));
  }
  return scalar.WithLanes(axis_.count);
}

std::optional<std::int64_t> Lanes::StrideOf(const Polynomial& integer) const {
  std::int64_t stride = 0;
  const auto varies = [&](const Expr& atom) { return Varies(atom); };
  for (const auto& [monomial, factor] : integer.terms()) {
    if (std::ranges::none_of(monomial, varies)) continue;
    if (monomial.size() > 1 || !strides_.contains(monomial[0]) || factor > kLongestStride ||
        factor < -kLongestStride)
      return std::nullopt;
    stride += factor * strides_.at(monomial[0]);
  }
  return std::abs(stride) <= kLongestStride ? std::optional(stride) : std::nullopt;
}

std::optional<std::int64_t> Lanes::StrideOf(const Expr& integer) const {
  const bool is_linear = integer.type().is_integer() && integer.type().is_scalar() &&
                         integer.type().bytes >= kInt.bytes && !AnyPart(integer, [&](const Expr& part) {
                           return vectors_.contains(part) || (IsMemory(part) && Varies(part));
                         });
  return is_linear ? StrideOf(Polynomial::Of(integer)) : std::nullopt;
}

Expr Lanes::AtLane(const Expr& linear, std::int64_t lane) const {
  return Replace(linear, [&](const Expr& part) -> Expr {
    if (part == axis_.counter) return lane;
    if (part.Is(Op::kBinary, "+") && part[1] == axis_.counter) return AtLane(part[0], lane) + lane;
    if (lane == 0 || !strides_.contains(part)) return {};
    return part.type().bytes > kInt.bytes ? AtLane(definitions_.ValueOf(part), lane)
                                          : part + lane * strides_.at(part);
  });
}

Stmt Lanes::Declare(const Stmt& declaration, const Mask& mask) {
  Stmt let = Let(declaration.target);
  let.comment = declaration.Is(Kind::kLet) ? declaration.comment : "";
  const Expr& variable = declaration.target;
  if (variable.type().is_array()) return let;
  // A stride says nothing of a long's upper half, which only its definition can give again.
  bool keeps_stride = variable.type().bytes > kInt.bytes ? static_cast<bool>(definitions_.ValueOf(variable))
                                                         : definitions_.IsStable(variable);
  if (declaration.next && keeps_stride) {
    const Polynomial step = Polynomial::Of(declaration.next) - Polynomial::Of(variable);
    keeps_stride = step.Terms([&](const Expr& part) { return Varies(part); }).AsConstant() == 0;
  }
  const auto stride = keeps_stride && declaration.value ? StrideOf(declaration.value) : std::nullopt;
  if (stride) {
    strides_[variable] = *stride;
    let.value = Uniform(AtLane(declaration.value, 0), mask);
  } else {
    let.value = declaration.value ? Vector(declaration.value, mask) : Zero(VectorOf(variable.type()));
    let.target = vectors_[variable] = Variable(variable->text, VectorOf(variable.type()));
  }
  return let;
}

Expr Lanes::NextOf(const Stmt& loop, const Mask& mask) {
  return vectors_.contains(loop.target) ? Vector(loop.next, mask) : Uniform(loop.next, mask);
}

Expr Lanes::Bits(const Mask& mask) const { return mask.bits ? mask.bits : Cast(VectorOf(kBool), -1); }

Mask Lanes::Within(const Mask& mask, const Expr& bits) const {
  return {mask.bits ? Binary("&", mask.bits, bits) : bits, true};
}

Expr Blend(const Expr& bits, const Expr& on, const Expr& off) {
  return Select(Cast(TruthType(on.type()), bits), on, off);
}

Expr Lanes::Uniform(const Expr& expression, const Mask& mask) {
  if (!mask.may_be_empty || IsHarmless(expression)) return expression;
  return Select(AnyOn(scheduling_, mask.bits), expression, Zero(expression.type()));
}

Expr Lanes::Vector(const Expr& expression, const Mask& mask) {
  const Type type = VectorOf(expression.type());
  if (vectors_.contains(expression)) return vectors_.at(expression);
  if (!Varies(expression)) {
    const Expr value = Uniform(expression, mask);
    return Cast(type, expression.type().is_bool() ? Unary("-", value) : value);
  }
  if (expression == axis_.counter) return LaneNumbers(scheduling_, axis_.count);
  if (strides_.contains(expression)) {
    if (type.bytes > kInt.bytes) return Vector(definitions_.ValueOf(expression), mask);
    return Binary("+", expression,
                  Cast(type, LaneNumbers(scheduling_, axis_.count, strides_.at(expression))));
  }
  if (IsPlace(expression)) return Load(expression, mask);
  switch (expression->op) {
    case Op::kUnary:
      return Unary(expression->text == "!" ? "~" : expression->text, Vector(expression[0], mask));
    case Op::kBinary:
      return Operation(expression, mask);
    case Op::kSelect: {
      if (!Varies(expression[0]))
        return Select(Uniform(expression[0], mask), Vector(expression[1], mask), Vector(expression[2], mask));
      const Expr bits = Vector(expression[0], mask);
      return Blend(bits, Vector(expression[1], Within(mask, bits)),
                   Vector(expression[2], Within(mask, Unary("~", bits))));
    }
    case Op::kCast:
      return Conversion(expression, mask);
    case Op::kCall:
      return Called(expression, mask);
    default:
      throw Decline("{} has no form for vectors", Print(expression));
  }
}

Expr Lanes::Operation(const Expr& operation, const Mask& mask) {
  const std::string& op = operation->text;
  // A product stays beside its sum, so that the compiler fuses them as it did.
  const auto term = [&](const Expr& part) {
    const bool is_product = (op == "+" || op == "-") && part.Is(Op::kBinary, "*") && part.type().is_float();
    return is_product ? Operation(part, mask) : Vector(part, mask);
  };
  const Expr left = term(operation[0]);
  if (op == "&&") return Binary("&", left, Vector(operation[1], Within(mask, left)));
  if (op == "||") return Binary("|", left, Vector(operation[1], Within(mask, Unary("~", left))));
  if ((op == "/" || op == "%") && operation.type().is_integer()) return Division(operation, left, mask);
  const Expr right = term(Cast(operation[0].type(), operation[1]));
  const Expr result = Binary(op, left, right);
  return IsComparison(operation) ? Cast(VectorOf(kBool), result) : result;
}

Expr Lanes::Division(const Expr& division, const Expr& left, const Mask& mask) {
  const Expr& divisor = division[1];
  Expr right = Vector(divisor, mask);
  if (ConstantOf(definitions_.Resolve(divisor)).value_or(0) > 0) return Binary(division->text, left, right);
  if (const Expr quotient =
          Varies(divisor) ? Expr() : DivideLanes(scheduling_, left, Uniform(divisor, mask))) {
    return division->text == "/" ? quotient : Binary("-", left, Binary("*", quotient, right));
  }
  if (mask.bits) right = Blend(mask.bits, right, Cast(right.type(), 1));
  return Binary(division->text, left, right);
}

Expr Lanes::Conversion(const Expr& cast, const Mask& mask) {
  const Expr value = Vector(cast[0], mask);
  if (cast.type().is_bool()) return Cast(VectorOf(kBool), Binary("!=", value, Zero(value.type())));
  return Cast(VectorOf(cast.type()), cast[0].type().is_bool() ? Unary("-", value) : value);
}

Expr Lanes::Called(const Expr& call, const Mask& mask) {
  const CallKind kind = KindOf(call);
  std::vector<Expr> operands;
  if (kind == CallKind::kExact || kind == CallKind::kRounded) {
    if (kind == CallKind::kRounded) scheduling_.terms.Permit(contract::Permission::kRounding);
    for (const Expr& operand : call->operands)
      operands.push_back(Vector(Cast(operand.type().is_bool() ? kInt : operand.type(), operand), mask));
    return Call(FunctionFor(call, axis_.count), VectorOf(call.type()), std::move(operands));
  }
  if (kind != CallKind::kPure) throw Decline("{} has no form for vectors", call->text);
  for (std::int64_t lane = 0; lane < axis_.count; ++lane) operands.push_back(InLane(call, lane, mask));
  return List(VectorOf(call.type()), std::move(operands));
}

Expr Lanes::InLane(const Expr& expression, std::int64_t lane, const Mask& mask) {
  return Replace(expression, [&](const Expr& part) -> Expr {
    if (part.Is(Op::kAddress)) {
      const Elements elements = ElementsOf(part[0], mask);
      return Binary("+", elements.flat.pointer, elements.first + Lane(elements.offsets, lane));
    }
    if (!part.type().is_scalar() || &*part == &*expression) return {};
    if (!Varies(part)) return Uniform(part, mask);
    return StrideOf(part) ? Uniform(AtLane(part, lane), mask)
                          : Cast(part.type(), Lane(Vector(part, mask), lane));
  });
}

// What grows steadily lies on one side of a bound in all lanes if it does in the first and the last.
Expr Lanes::HoldsInAll(const Expr& condition) {
  Expr all = Truth(true);
  for (const Expr& test : Conjuncts(condition)) {
    const bool is_order = IsComparison(test) && !test->text.starts_with('=') &&
                          !test->text.starts_with('!') && Unconverted(test[0]).type() == kInt &&
                          (test[0].type().kind == Type::Kind::kSigned ||
                           (test->text[0] == '<' && test[0].type().bytes > kInt.bytes));
    const bool may_wrap =
        AnyPart(definitions_.Resolve(test), [](const Expr& part) { return part.type() == kUint; });
    const std::int64_t far = axis_.count + 1;
    const std::int64_t stride =
        is_order && !may_wrap && !Varies(test[1]) ? StrideOf(test[0]).value_or(far) : far;
    if (!Varies(test)) {
      all = And(all, test);
    } else if (std::abs(stride) < far && test[0].type().kind == Type::Kind::kSigned) {
      all = And(all, AtLane(test, (stride > 0) == (test->text[0] == '<') ? axis_.count - 1 : 0));
    } else if (std::abs(stride) < far) {
      all = And(And(all, AtLane(test, 0)), AtLane(test, axis_.count - 1));
    } else {
      all = And(all, AllOn(scheduling_, Vector(test, {})));
    }
  }
  return all;
}

Elements Lanes::ElementsOf(const Expr& place, const Mask& mask) {
  const Flat flat = Flatten(place);
  if (flat.root.type().is_pointer() && (Varies(flat.root) || !scheduling_.IsParameter(flat.root))) {
    throw Decline("it cannot tell which buffer {} leads to", flat.root->text);
  }
  scheduling_.RequireIntIndices(flat.root, place.type().Size());
  if (const auto stride = StrideOf(flat.index)) {
    return {flat, Uniform(Polynomial::Of(AtLane(flat.index.ToExpr(), 0)).ToExpr(), mask),
            LaneNumbers(scheduling_, axis_.count, *stride)};
  }
  const Polynomial varying = flat.index.Terms([&](const Expr& part) { return Varies(part); });
  return {flat, Uniform((flat.index - varying).ToExpr(), mask), Vector(varying.ToExpr(), mask)};
}

bool Lanes::IsRun(const Elements& elements, const Mask& mask) const {
  return !mask.bits && elements.offsets == LaneNumbers(scheduling_, axis_.count);
}

// In the user's own terms, if they are those of the first lane.
Expr Lanes::StartOf(const Expr& place, const Elements& elements) const {
  const auto is_plain = [&](const Expr& part) { return !Varies(part) || StrideOf(part); };
  return std::ranges::all_of(AddressPartsOf(place), is_plain)
             ? AddressOf(AtLane(place, 0))
             : Binary("+", elements.flat.pointer, elements.first);
}

Expr Lanes::Load(const Expr& place, const Mask& mask) {
  const Expr stored = AsStored(place);
  const Elements elements = ElementsOf(stored, mask);
  const Expr values = IsRun(elements, mask) ? ReadRun(scheduling_, StartOf(stored, elements), axis_.count)
                                            : Gather(scheduling_, elements, Bits(mask));
  return place.type().is_bool() ? Unary("-", Cast(VectorOf(kBool), values)) : values;
}

Stmt Lanes::Store(const Expr& place, const Expr& values, const Mask& mask) {
  const Expr stored = AsStored(place);
  const Elements elements = ElementsOf(stored, mask);
  const Expr kept = Cast(VectorOf(stored.type()), place.type().is_bool() ? Unary("-", values) : values);
  if (!IsRun(elements, mask)) return Scatter(scheduling_, elements, Bits(mask), kept);
  return WriteRun(scheduling_, StartOf(stored, elements), kept);
}

}  // namespace clgauge::source::nest
