#pragma once

#include <map>
#include <set>

#include "source/nest/form.h"
#include "source/nest/polynomial.h"

namespace clgauge::source::nest {

// What the variables of a block stand for.
class Definitions {
 public:
  explicit Definitions(const Block& block);

  // Whether it has the same value wherever its variables are in scope: it reads no memory, and nothing that
  // is assigned to.
  bool IsStable(const Expr& expression) const;

  Expr ValueOf(const Expr& variable) const;    // null unless both are stable
  Expr Resolve(const Expr& expression) const;  // with those values written out, as far as they stay short

  Polynomial PolynomialOf(const Expr& integer) const { return Polynomial::Of(Resolve(integer)); }
  Polynomial AddressOf(const Expr& place) const { return Polynomial::AddressOf(Resolve(place)); }

  // The parameter or the variable that a place lies in. Null if it may be one of several.
  Expr RootOf(const Expr& place) const;

 private:
  void FindRoots(const Block& block, const std::set<Expr>& addressed);
  Expr RootOfPointer(const Expr& pointer) const;

  std::set<Expr> changed_;
  Substitution values_;
  Substitution resolved_;
  Substitution roots_;  // of the pointer variables
};

}  // namespace clgauge::source::nest
