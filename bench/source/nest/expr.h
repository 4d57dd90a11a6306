#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/nest/type.h"

// The expressions of a loop nest. They are immutable and typed, with every conversion written out, and they
// change nothing: assignments, and calls with effects, are statements.
namespace clgauge::source::nest {

enum class Op {
  kInteger,   // `number`; with the `text` of the macro that named it
  kLiteral,   // `text`: any other constant, or a variable of the program's scope that is no buffer
  kVariable,  // `text` is its name and `number` its identity
  kUnary,     // `text` is the operator
  kBinary,
  kSelect,   // a ? b : c
  kCast,     // to `type`
  kCall,     // of `text`; `number` is 1 for a function of the program's that has no effects
  kIndex,    // of a pointer or an array; *p is p[0]
  kMember,   // the field or the lanes `text`, at the byte `number`, which is -1 for several lanes
  kAddress,  // &place
  kList,     // of lanes, elements or fields
};

struct Node;

// Compares by structure, and variables by identity. Null stands for a part that a statement does not have.
class Expr {
 public:
  Expr() = default;
  explicit Expr(Node node);
  template <std::integral Number>
  Expr(Number value) : Expr(Int(static_cast<std::int64_t>(value))) {}

  explicit operator bool() const { return node_ != nullptr; }
  const Node* operator->() const { return node_.get(); }
  const Node& operator*() const { return *node_; }
  const Expr& operator[](std::size_t operand) const;
  const Type& type() const;

  bool Is(Op op) const;
  bool Is(Op op, std::string_view text) const;

  std::strong_ordering operator<=>(const Expr& other) const;
  bool operator==(const Expr& other) const { return std::is_eq(*this <=> other); }

 private:
  static Expr Int(std::int64_t value);

  std::shared_ptr<const Node> node_;
};

struct Node {
  Op op = Op::kInteger;
  Type type;
  std::vector<Expr> operands;
  std::string text;
  std::int64_t number = 0;
};

Expr Integer(std::int64_t value, const Type& type);
Expr Truth(bool value);
Expr Literal(std::string text, const Type& type);
Expr Zero(const Type& type);
Expr Variable(std::string name, const Type& type);  // a new one; the printer keeps equal names apart

// With C's conversions of the operands, and nothing simplified.
Expr Unary(std::string op, const Expr& operand);
Expr Binary(std::string op, const Expr& left, const Expr& right);
Expr Select(const Expr& condition, const Expr& yes, const Expr& no);
Expr Call(std::string name, const Type& type, std::vector<Expr> arguments);
Expr List(const Type& type, std::vector<Expr> parts);
Expr Cast(const Type& type, const Expr& value);  // the value itself if it has that type
Expr Index(const Expr& base, const Expr& index);
Expr Member(const Expr& record, const Field& field);
Expr Lane(const Expr& vector, std::int64_t lane);
Expr AddressOf(const Expr& place);
Expr WithOperands(const Expr& expression, std::vector<Expr> operands);

// These fold whole numbers, and leave out a whole 0 or 1 that changes nothing.
Expr operator+(const Expr& left, const Expr& right);
Expr operator-(const Expr& left, const Expr& right);
Expr operator*(const Expr& left, const Expr& right);
Expr operator/(const Expr& left, const Expr& right);
Expr operator%(const Expr& left, const Expr& right);
Expr Less(const Expr& left, const Expr& right);
Expr Equal(const Expr& left, const Expr& right);
Expr Min(const Expr& left, const Expr& right);
Expr Max(const Expr& left, const Expr& right);
Expr And(const Expr& left, const Expr& right);
Expr Or(const Expr& left, const Expr& right);
Expr Not(const Expr& condition);

bool IsComparison(const Expr& expression);
bool IsLogical(const Expr& expression);                 // && or ||
std::vector<Expr> Conjuncts(const Expr& condition);     // none for true
Expr Conjunction(const std::vector<Expr>& conditions);  // true for none

// Without the conversions between integers of 32 bits or more, which keep a value modulo 2^32.
const Expr& Unconverted(const Expr& expression);

// Of an integer or a condition that names no variable, or only variables and calls that `known` has values
// for.
using KnownValues = std::function<std::optional<std::int64_t>(const Expr&)>;
std::optional<std::int64_t> ConstantOf(const Expr& expression, const KnownValues& known = {});

}  // namespace clgauge::source::nest
