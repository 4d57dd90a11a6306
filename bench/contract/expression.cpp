#include "contract/expression.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

namespace clgauge::contract {
namespace {

using Kind = Expression::Kind;

// An optional that GCC returns in registers. With std::optional, choosing a tier takes twice as long.
struct Number {
  Number(std::nullopt_t /*none*/) {}
  Number(std::int64_t value) : value(value), exists(true) {}

  std::int64_t value = 0;
  bool exists = false;
};

Expression Leaf(Kind kind, std::size_t index) { return {kind, static_cast<std::int64_t>(index)}; }

Number FromUnsigned(std::uint64_t value) {
  return std::in_range<std::int64_t>(value) ? Number(static_cast<std::int64_t>(value)) : std::nullopt;
}

template <typename Unsigned>
Number ReadAs(std::span<const std::byte> bytes, bool is_signed) {
  Unsigned bits = 0;
  std::memcpy(&bits, bytes.data(), sizeof bits);
  return is_signed ? Number(static_cast<std::make_signed_t<Unsigned>>(bits)) : FromUnsigned(bits);
}

Number OfArgument(Kind kind, const CallArgument& argument) {
  constexpr std::size_t kAlignment = 128;  // of every allocation: the size of a long16
  if (kind == Kind::kBytes) return FromUnsigned(argument.memory.bytes);
  if (kind == Kind::kAddress) return FromUnsigned(argument.memory.begin % kAlignment);
  const bool is_signed = kind == Kind::kSignedArgument;
  switch (argument.value.size()) {
    case sizeof(std::uint8_t):
      return ReadAs<std::uint8_t>(argument.value, is_signed);
    case sizeof(std::uint16_t):
      return ReadAs<std::uint16_t>(argument.value, is_signed);
    case sizeof(std::uint32_t):
      return ReadAs<std::uint32_t>(argument.value, is_signed);
    case sizeof(std::uint64_t):
      return ReadAs<std::uint64_t>(argument.value, is_signed);
    default:
      return std::nullopt;
  }
}

Number OfRange(Kind kind, std::size_t dimension, const NdRange& range) {
  if (kind == Kind::kDimensions) return FromUnsigned(range.dimensions);
  const bool exists = dimension < range.dimensions;
  if (kind == Kind::kGlobalSize) return exists ? FromUnsigned(range.global[dimension]) : 1;
  if (kind == Kind::kGlobalOffset) return exists ? FromUnsigned(range.offset[dimension]) : 0;
  if (!range.has_local()) return 0;
  return exists ? FromUnsigned(range.local[dimension]) : 1;
}

Number Compute(Kind kind, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  switch (kind) {
    case Kind::kSum:
      return __builtin_add_overflow(left, right, &result) ? std::nullopt : Number(result);
    case Kind::kDifference:
      return __builtin_sub_overflow(left, right, &result) ? std::nullopt : Number(result);
    case Kind::kProduct:
      return __builtin_mul_overflow(left, right, &result) ? std::nullopt : Number(result);
    case Kind::kFloorDiv:
      return right < 1 ? std::nullopt : Number(left / right - (left % right < 0 ? 1 : 0));
    case Kind::kCeilDiv:
      return right < 1 ? std::nullopt : Number(left / right + (left % right > 0 ? 1 : 0));
    case Kind::kMin:
      return std::min(left, right);
    default:
      return std::max(left, right);
  }
}

Number ValueOf(const Expression& expression, const Call& call) {
  if (expression.is_constant()) return expression.value;
  if (expression.is_of_argument()) {
    if (expression.index() >= call.arguments.size()) return std::nullopt;
    return OfArgument(expression.kind, call.arguments[expression.index()]);
  }
  if (!expression.is_operation()) return OfRange(expression.kind, expression.index(), call.range);
  const Number left = ValueOf(expression.operands[0], call);
  const Number right = ValueOf(expression.operands[1], call);
  return left.exists && right.exists ? Compute(expression.kind, left.value, right.value) : std::nullopt;
}

}  // namespace

Expression::Expression(Kind kind, std::int64_t value, std::vector<Expression> operands)
    : kind(kind), value(value), operands(std::move(operands)) {}

bool Expression::operator==(const Expression& other) const {
  return kind == other.kind && value == other.value && operands == other.operands;
}

Expression SignedArgument(std::size_t index) { return Leaf(Kind::kSignedArgument, index); }
Expression UnsignedArgument(std::size_t index) { return Leaf(Kind::kUnsignedArgument, index); }
Expression BytesOf(std::size_t index) { return Leaf(Kind::kBytes, index); }
Expression AddressOf(std::size_t index) { return Leaf(Kind::kAddress, index); }
Expression GlobalSize(std::size_t dimension) { return Leaf(Kind::kGlobalSize, dimension); }
Expression LocalSize(std::size_t dimension) { return Leaf(Kind::kLocalSize, dimension); }
Expression GlobalOffset(std::size_t dimension) { return Leaf(Kind::kGlobalOffset, dimension); }
Expression Dimensions() { return Leaf(Kind::kDimensions, 0); }
Expression WorkItems() { return GlobalSize(0) * GlobalSize(1) * GlobalSize(2); }

Expression Operation(Kind kind, Expression left, Expression right) {
  if (left.is_constant() && right.is_constant()) {
    if (const Number folded = Compute(kind, left.value, right.value); folded.exists) return folded.value;
  }
  const bool is_additive = kind == Kind::kSum || kind == Kind::kDifference;
  if (kind != Kind::kMin && kind != Kind::kMax && right == (is_additive ? 0 : 1)) return left;
  if ((kind == Kind::kSum && left == 0) || (kind == Kind::kProduct && left == 1)) return right;
  return {kind, 0, {std::move(left), std::move(right)}};
}

Expression operator+(Expression left, Expression right) {
  return Operation(Kind::kSum, std::move(left), std::move(right));
}
Expression operator-(Expression left, Expression right) {
  return Operation(Kind::kDifference, std::move(left), std::move(right));
}
Expression operator*(Expression left, Expression right) {
  return Operation(Kind::kProduct, std::move(left), std::move(right));
}
Expression FloorDiv(Expression dividend, Expression divisor) {
  return Operation(Kind::kFloorDiv, std::move(dividend), std::move(divisor));
}
Expression CeilDiv(Expression dividend, Expression divisor) {
  return Operation(Kind::kCeilDiv, std::move(dividend), std::move(divisor));
}
Expression RoundUp(Expression value, const Expression& multiple) {
  return CeilDiv(std::move(value), multiple) * multiple;
}
Expression Min(Expression left, Expression right) {
  return Operation(Kind::kMin, std::move(left), std::move(right));
}
Expression Max(Expression left, Expression right) {
  return Operation(Kind::kMax, std::move(left), std::move(right));
}

std::optional<std::int64_t> Evaluate(const Expression& expression, const Call& call) {
  const Number number = ValueOf(expression, call);
  return number.exists ? std::optional(number.value) : std::nullopt;
}

Expression Substitute(const Expression& expression,
                      const std::function<Expression(const Expression& leaf)>& replacement) {
  if (!expression.is_operation()) return replacement(expression);
  return Operation(expression.kind, Substitute(expression.operands[0], replacement),
                   Substitute(expression.operands[1], replacement));
}

}  // namespace clgauge::contract
