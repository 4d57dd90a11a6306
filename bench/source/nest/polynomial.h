#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "source/nest/form.h"

namespace clgauge::source::nest {

// An integer as a sum of products of atoms: variables, ids, and whatever else is no sum or product. It equals
// the expression modulo 2^32, and so exactly wherever that is an index into fewer than 2^31 elements.
class Polynomial {
 public:
  using Monomial = std::vector<Expr>;  // sorted; empty for the constant term

  Polynomial(std::int64_t constant = 0);  // implicit, so that formulas read as such
  static Polynomial Of(const Expr& integer);
  // In bytes. The pointer or the array that it starts from is an atom.
  static Polynomial AddressOf(const Expr& place);

  const std::map<Monomial, std::int64_t>& terms() const { return terms_; }  // none is 0
  std::optional<std::int64_t> AsConstant() const;
  Polynomial Terms(const ExprTest& has) const;  // those with such a part

  // What it grows by when the atom grows by 1. Nothing if that depends on the atom.
  std::optional<Polynomial> Stride(const Expr& atom) const;

  Expr ToExpr(const Type& type = kInt) const;

  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator-(const Polynomial& other) const { return *this + other * -1; }
  Polynomial operator*(const Polynomial& other) const;
  bool operator==(const Polynomial& other) const = default;

 private:
  static Polynomial Atom(const Expr& atom);
  static Polynomial OfPointer(const Expr& pointer);
  void Add(const Monomial& monomial, std::uint64_t factor);

  std::map<Monomial, std::int64_t> terms_;
};

}  // namespace clgauge::source::nest
