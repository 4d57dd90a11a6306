#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "contract/call.h"
#include "support/serializable.h"

namespace clgauge::contract {

// A whole number that the host can compute from a call, as in `CeilDiv(GlobalSize(0), 4)`.
struct Expression {
  enum class Kind {
    kConstant,
    // Of the argument `value`.
    kSignedArgument,
    kUnsignedArgument,
    kBytes,
    kAddress,
    // Of the dimension `value`.
    kGlobalSize,
    kLocalSize,
    kGlobalOffset,
    kDimensions,
    // Of two operands.
    kSum,
    kDifference,
    kProduct,
    kFloorDiv,
    kCeilDiv,
    kMin,
    kMax,
  };

  Kind kind = Kind::kConstant;
  std::int64_t value = 0;
  std::vector<Expression> operands;

  Expression(std::int64_t constant = 0) : value(constant) {}  // implicit, so that formulas read as such
  Expression(Kind kind, std::int64_t value, std::vector<Expression> operands = {});

  bool is_constant() const { return kind == Kind::kConstant; }
  bool is_of_argument() const { return kind >= Kind::kSignedArgument && kind <= Kind::kAddress; }
  bool is_operation() const { return kind >= Kind::kSum; }
  std::size_t index() const { return static_cast<std::size_t>(value); }  // of an argument or a dimension

  bool operator==(const Expression& other) const;
  CLGAUGE_SERIALIZABLE(kind, value, operands)
};

// A scalar. A float stands for its bits, as a signed number.
Expression SignedArgument(std::size_t index);
Expression UnsignedArgument(std::size_t index);
Expression BytesOf(std::size_t index);  // a buffer, or local memory
// Where a buffer starts. Only its remainder by a power of two up to 128 means anything.
Expression AddressOf(std::size_t index);

// Beyond the launch's dimensions these are 1, 1 and 0. All local sizes are 0 where the driver chooses.
Expression GlobalSize(std::size_t dimension);
Expression LocalSize(std::size_t dimension);
Expression GlobalOffset(std::size_t dimension);
Expression Dimensions();
Expression WorkItems();  // in the whole launch

// These fold constants, and leave out a term of 0 or a factor of 1.
Expression Operation(Expression::Kind kind, Expression left, Expression right);
Expression operator+(Expression left, Expression right);
Expression operator-(Expression left, Expression right);
Expression operator*(Expression left, Expression right);
Expression FloorDiv(Expression dividend, Expression divisor);
Expression CeilDiv(Expression dividend, Expression divisor);
Expression RoundUp(Expression value, const Expression& multiple);
Expression Min(Expression left, Expression right);
Expression Max(Expression left, Expression right);

// Exact, or else nothing: beyond 63 bits, for a divisor below 1, or for an argument that the call lacks.
std::optional<std::int64_t> Evaluate(const Expression& expression, const Call& call);

// With what `replacement` gives in place of each part that has no operands.
Expression Substitute(const Expression& expression,
                      const std::function<Expression(const Expression& leaf)>& replacement);

}  // namespace clgauge::contract
