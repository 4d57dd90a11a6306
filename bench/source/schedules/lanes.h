#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "source/nest/definitions.h"
#include "source/nest/dependence.h"
#include "source/schedules/vector_functions.h"

namespace clgauge::source::nest {

struct Mask {
  Expr bits;                  // null where all lanes are on
  bool may_be_empty = false;  // so that not even a uniform load may be made
};

Expr Blend(const Expr& bits, const Expr& on, const Expr& off);  // lane by lane

// The values of expressions in all lanes at once. A truth becomes a mask. An integer that grows by a constant
// stride from lane to lane stays a scalar, with its value in the first lane.
class Lanes {
 public:
  Lanes(Scheduling& scheduling, const Block& body, const Axis& axis, const std::map<Expr, Axes>& seeds,
        Substitution vectors);

  const Dependence& dependence() const { return dependence_; }
  bool Varies(const Expr& expression) const { return dependence_.Of(expression) != 0; }
  Type VectorOf(const Type& scalar) const;

  // Gives the `let` of a variable that varies, or of a loop's counter, its form for all lanes.
  Stmt Declare(const Stmt& declaration, const Mask& mask);
  Expr NextOf(const Stmt& loop, const Mask& mask);  // the value of its counter in the next pass

  Expr Vector(const Expr& expression, const Mask& mask);
  Expr Uniform(const Expr& expression, const Mask& mask);
  Expr InLane(const Expr& expression, std::int64_t lane, const Mask& mask);  // a scalar
  Expr HoldsInAll(const Expr& condition);
  Expr Bits(const Mask& mask) const;
  Mask Within(const Mask& mask, const Expr& bits) const;
  Stmt Store(const Expr& place, const Expr& values, const Mask& mask);

 private:
  std::optional<std::int64_t> StrideOf(const Polynomial& integer) const;
  std::optional<std::int64_t> StrideOf(const Expr& integer) const;
  Expr AtLane(const Expr& linear, std::int64_t lane) const;
  Elements ElementsOf(const Expr& place, const Mask& mask);
  bool IsRun(const Elements& elements, const Mask& mask) const;
  Expr StartOf(const Expr& place, const Elements& elements) const;
  Expr Load(const Expr& place, const Mask& mask);
  Expr Operation(const Expr& operation, const Mask& mask);
  Expr Division(const Expr& division, const Expr& left, const Mask& mask);
  Expr Conversion(const Expr& cast, const Mask& mask);
  Expr Called(const Expr& call, const Mask& mask);

  Scheduling& scheduling_;
  Axis axis_;
  Definitions definitions_;
  Dependence dependence_;
  Substitution vectors_;
  std::map<Expr, std::int64_t> strides_;
};

}  // namespace clgauge::source::nest
