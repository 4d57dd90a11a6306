#include "source/nest/expr.h"

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/format.h>

namespace clgauge::source::nest {
namespace {

const std::map<std::string, std::string> kOpposites{{"<", ">="}, {">=", "<"},  {">", "<="},
                                                    {"<=", ">"}, {"==", "!="}, {"!=", "=="}};

bool IsWhole(const Type& type) { return type.is_scalar() && !type.is_float(); }

std::int64_t Wrapped(std::uint64_t bits, const Type& type) {
  if (type.is_bool()) return bits != 0 ? 1 : 0;
  const std::int64_t unused = 64 - 8 * type.bytes;
  return type.kind == Type::Kind::kSigned ? static_cast<std::int64_t>(bits << unused) >> unused
                                          : static_cast<std::int64_t>(bits << unused >> unused);
}

std::optional<std::uint64_t> Compute(std::string_view op, std::int64_t a, std::int64_t b, const Type& type) {
  const auto x = static_cast<std::uint64_t>(a);
  const auto y = static_cast<std::uint64_t>(b);
  const std::int64_t shift = b & (8 * type.bytes - 1);
  const bool is_ordered = type.kind == Type::Kind::kSigned || (a >= 0 && b >= 0);
  if (op == "+") return x + y;
  if (op == "-") return x - y;
  if (op == "*") return x * y;
  if (op == "&" || op == "&&") return x & y;
  if (op == "|" || op == "||") return x | y;
  if (op == "^") return x ^ y;
  if (op == "<<") return x << shift;
  if (op == "==" || op == "!=") return (a == b) == (op == "==");
  if (!is_ordered) return std::nullopt;
  if (op == ">>") return a >> shift;
  if (op == "<" || op == ">=") return (a < b) == (op == "<");
  if (op == ">" || op == "<=") return (a > b) == (op == ">");
  if (b <= 0) return std::nullopt;
  return op == "/" ? a / b : a % b;
}

Expr Folded(const std::string& op, const Expr& left, const Expr& right) {
  Expr whole = Binary(op, left, right);
  const Type& type = whole.type();
  if (const std::optional<std::int64_t> value = ConstantOf(whole)) return Integer(*value, type);
  if (!IsWhole(type) && !type.is_pointer()) return whole;
  const std::int64_t neutral = op == "+" || op == "-" ? 0 : 1;
  if (ConstantOf(right) == neutral) return op == "%" ? Zero(type) : Cast(type, left);
  if (ConstantOf(left) == neutral && (op == "+" || op == "*")) return Cast(type, right);
  return op == "*" && (ConstantOf(left) == 0 || ConstantOf(right) == 0) ? Zero(type) : whole;
}

Expr Extreme(std::string name, const Expr& left, const Expr& right) {
  const Type type = CommonType(left.type(), right.type());
  return Call(std::move(name), type, {Cast(type, left), Cast(type, right)});
}

}  // namespace

Expr::Expr(Node node) : node_(std::make_shared<Node>(std::move(node))) {}
Expr Expr::Int(std::int64_t value) { return Integer(value, std::in_range<int>(value) ? kInt : kLong); }
const Expr& Expr::operator[](std::size_t operand) const { return node_->operands.at(operand); }
const Type& Expr::type() const { return node_->type; }
bool Expr::Is(Op op) const { return node_ && node_->op == op; }
bool Expr::Is(Op op, std::string_view text) const { return Is(op) && node_->text == text; }

std::strong_ordering Expr::operator<=>(const Expr& other) const {
  if (node_ == other.node_ || !node_ || !other.node_) return (node_ != nullptr) <=> (other.node_ != nullptr);
  const auto key = [](const Node& node) {
    return std::tuple(node.op, node.number,
                      std::string_view(node.op == Op::kInteger ? "" : node.text.c_str()), node.type.kind,
                      node.type.bytes, node.type.count, node.type.element ? node.type.element->Size() : 0);
  };
  if (const auto order = key(*node_) <=> key(*other); std::is_neq(order)) return order;
  return node_->operands <=> other->operands;
}

Expr Integer(std::int64_t value, const Type& type) {
  return Expr(Node{.type = type.Plain(), .number = Wrapped(static_cast<std::uint64_t>(value), type)});
}

Expr Truth(bool value) { return Integer(value ? 1 : 0, kBool); }
Expr Literal(std::string text, const Type& type) { return Expr({Op::kLiteral, type, {}, std::move(text)}); }
Expr Zero(const Type& type) { return IsWhole(type) ? Integer(0, type) : Cast(type, 0); }

Expr Variable(std::string name, const Type& type) {
  static std::int64_t count = 0;
  return Expr({Op::kVariable, type, {}, std::move(name), ++count});
}

Expr Unary(std::string op, const Expr& operand) {
  const Type type = op == "!" ? TruthType(operand.type()) : CommonType(operand.type(), operand.type());
  return Expr({Op::kUnary, type, {type.is_vector() ? operand : Cast(type, operand)}, std::move(op)});
}

Expr Binary(std::string op, const Expr& left, const Expr& right) {
  const bool compares = kOpposites.contains(op);
  if (left.type().is_pointer() || right.type().is_pointer()) {
    if (!left.type().is_pointer() && !compares) return Binary(std::move(op), right, left);
    const Type result = right.type().is_pointer() ? kLong : left.type().Plain();
    return Expr({Op::kBinary, compares ? kBool : result, {left, right}, std::move(op)});
  }
  const bool is_logical = op == "&&" || op == "||";
  const bool shifts = (op == "<<" || op == ">>") && !right.type().is_vector();
  Type type = CommonType(left.type(), shifts ? left.type() : right.type());
  if (is_logical && !type.is_vector()) type = kBool;
  const Expr second = shifts || right.type().is_vector() ? right : Cast(type, right);
  return Expr({Op::kBinary,
               compares || is_logical ? TruthType(type) : type,
               {Cast(type, left), second},
               std::move(op)});
}

Expr Select(const Expr& condition, const Expr& yes, const Expr& no) {
  const bool is_alike = yes.type() == no.type() || !yes.type().is_number();
  const Type type = is_alike ? yes.type().Plain() : CommonType(yes.type(), no.type());
  const Expr test = condition.type().is_vector() ? condition : Cast(kBool, condition);
  return Expr({Op::kSelect, type, {test, Cast(type, yes), Cast(type, no)}});
}

Expr Call(std::string name, const Type& type, std::vector<Expr> arguments) {
  return Expr({Op::kCall, type.Plain(), std::move(arguments), std::move(name)});
}

Expr List(const Type& type, std::vector<Expr> parts) { return Expr({Op::kList, type, std::move(parts)}); }

Expr Cast(const Type& type, const Expr& value) {
  const Type& from = value.type();
  if (from == type) return value;
  if (from.is_pointer() && type.is_pointer() && type.element->is_const) {
    Type read_only = *from.element;
    read_only.is_const = true;
    if (PointerTo(read_only) == type) return value;
  }
  if (from.is_vector() && type.is_vector()) {
    return Call("convert_" + Declaration(type.Plain()), type, {value});
  }
  if (type.is_vector()) return Expr({Op::kCast, type.Plain(), {Cast(type.WithLanes(1), value)}});
  if (value.Is(Op::kCast) && IsWhole(from) && IsWhole(value[0].type()) && !from.is_bool()) {
    // There and back again, through a type that holds the value.
    if (value[0].type() == type && from.bytes >= type.bytes) return value[0];
  }
  if (type.is_bool() && value.Is(Op::kInteger)) return Truth(value->number != 0);
  return Expr({Op::kCast, type.Plain(), {value}});
}

Expr Index(const Expr& base, const Expr& index) {
  if (base.Is(Op::kAddress)) {
    if (ConstantOf(index) == 0) return base[0];
    if (base[0].Is(Op::kIndex) && ConstantOf(base[0][1]) == 0) return Index(base[0][0], index);
  }
  if (base.Is(Op::kBinary, "+") && ConstantOf(index) == 0) return Index(base[0], base[1]);
  const Type& type = base.type();
  return Expr({Op::kIndex, type.element ? *type.element : type.WithLanes(1).In(type.space), {base, index}});
}

Expr Member(const Expr& record, const Field& field) {
  Type type = field.type.In(record.type().space);
  type.is_volatile = type.is_volatile || record.type().is_volatile;
  type.is_const = type.is_const || record.type().is_const;
  return Expr({Op::kMember, type, {record}, field.name, field.offset});
}

Expr Lane(const Expr& vector, std::int64_t lane) {
  const Type type = vector.type().WithLanes(1);
  if (vector.Is(Op::kCast)) return vector[0];
  if (vector.Is(Op::kList) && std::cmp_equal(vector->operands.size(), vector.type().count)) {
    return vector[static_cast<std::size_t>(lane)];
  }
  const bool is_short = vector.type().count <= 4;
  return Member(vector, {is_short ? std::string(1, "xyzw"[lane]) : fmt::format("s{:x}", lane), type,
                         lane * type.bytes});
}

Expr AddressOf(const Expr& place) { return Expr({Op::kAddress, PointerTo(place.type()), {place}}); }

Expr WithOperands(const Expr& expression, std::vector<Expr> operands) {
  switch (expression->op) {
    case Op::kCast:
      return Cast(expression.type(), operands[0]);
    case Op::kIndex:
      return Index(operands[0], operands[1]);
    case Op::kMember:
      return Member(operands[0], {expression->text, expression.type(), expression->number});
    case Op::kAddress:
      return AddressOf(operands[0]);
    default:
      return Expr(
          {expression->op, expression.type(), std::move(operands), expression->text, expression->number});
  }
}

Expr operator+(const Expr& left, const Expr& right) { return Folded("+", left, right); }
Expr operator-(const Expr& left, const Expr& right) { return Folded("-", left, right); }
Expr operator*(const Expr& left, const Expr& right) { return Folded("*", left, right); }
Expr operator/(const Expr& left, const Expr& right) { return Folded("/", left, right); }
Expr operator%(const Expr& left, const Expr& right) { return Folded("%", left, right); }
Expr Less(const Expr& left, const Expr& right) { return Binary("<", left, right); }
Expr Equal(const Expr& left, const Expr& right) { return Binary("==", left, right); }
Expr Min(const Expr& left, const Expr& right) { return Extreme("min", left, right); }
Expr Max(const Expr& left, const Expr& right) { return Extreme("max", left, right); }

Expr And(const Expr& left, const Expr& right) {
  if (const auto known = ConstantOf(left)) return *known != 0 ? Cast(kBool, right) : Truth(false);
  if (ConstantOf(right) == 1) return Cast(kBool, left);
  return right.Is(Op::kBinary, "&&") ? And(And(left, right[0]), right[1]) : Binary("&&", left, right);
}

Expr Or(const Expr& left, const Expr& right) {
  if (const auto known = ConstantOf(left)) return *known != 0 ? Truth(true) : Cast(kBool, right);
  return ConstantOf(right) == 0 ? Cast(kBool, left) : Binary("||", left, right);
}

Expr Not(const Expr& condition) {
  if (!condition.type().is_bool()) return Unary("!", condition);
  if (condition.Is(Op::kInteger)) return Truth(condition->number == 0);
  if (condition.Is(Op::kUnary, "!")) return condition[0];
  if (condition.Is(Op::kBinary, "&&")) return Or(Not(condition[0]), Not(condition[1]));
  if (condition.Is(Op::kBinary, "||")) return And(Not(condition[0]), Not(condition[1]));
  // Neither of a < b and a >= b holds for a NaN.
  if (IsComparison(condition) && !condition[0].type().is_float()) {
    return Binary(kOpposites.at(condition->text), condition[0], condition[1]);
  }
  return Unary("!", condition);
}

bool IsComparison(const Expr& expression) {
  return expression.Is(Op::kBinary) && kOpposites.contains(expression->text);
}

bool IsLogical(const Expr& expression) {
  return expression.Is(Op::kBinary, "&&") || expression.Is(Op::kBinary, "||");
}

std::vector<Expr> Conjuncts(const Expr& condition) {
  if (ConstantOf(condition) == 1) return {};
  if (!condition.Is(Op::kBinary, "&&")) return {condition};
  std::vector<Expr> parts = Conjuncts(condition[0]);
  std::ranges::copy(Conjuncts(condition[1]), std::back_inserter(parts));
  return parts;
}

Expr Conjunction(const std::vector<Expr>& conditions) {
  Expr all = Truth(true);
  for (const Expr& condition : conditions) all = And(all, condition);
  return all;
}

const Expr& Unconverted(const Expr& expression) {
  const auto is_wide = [](const Type& type) { return IsWhole(type) && type.bytes >= kInt.bytes; };
  const bool keeps = expression.Is(Op::kCast) && is_wide(expression.type()) && is_wide(expression[0].type());
  return keeps ? Unconverted(expression[0]) : expression;
}

std::optional<std::int64_t> ConstantOf(const Expr& expression, const KnownValues& known) {
  if (expression.Is(Op::kInteger)) return expression->number;
  const bool computes = expression.Is(Op::kCast) || expression.Is(Op::kUnary) || expression.Is(Op::kBinary);
  if (!computes && known) return known(expression);
  if (!computes || !IsWhole(expression.type())) return std::nullopt;
  const std::optional<std::int64_t> last = ConstantOf(expression->operands.back(), known);
  if (!last) return std::nullopt;
  std::optional<std::uint64_t> bits = static_cast<std::uint64_t>(*last);
  if (expression.Is(Op::kBinary)) {
    const std::optional<std::int64_t> first = ConstantOf(expression[0], known);
    bits = first ? Compute(expression->text, *first, *last, expression[0].type()) : std::nullopt;
  } else if (expression.Is(Op::kUnary)) {
    bits = expression->text == "-" ? 0 - *bits : *bits ^ (expression->text == "!" ? 1 : ~std::uint64_t{0});
  }
  return bits ? std::optional(Wrapped(*bits, expression.type())) : std::nullopt;
}

}  // namespace clgauge::source::nest
