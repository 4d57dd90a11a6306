#include "source/nest/polynomial.h"

#include <algorithm>
#include <iterator>

namespace clgauge::source::nest {

Polynomial::Polynomial(std::int64_t constant) { Add({}, static_cast<std::uint64_t>(constant)); }

Polynomial Polynomial::Atom(const Expr& atom) {
  Polynomial polynomial;
  polynomial.Add({atom}, 1);
  return polynomial;
}

void Polynomial::Add(const Monomial& monomial, std::uint64_t factor) {
  std::int64_t& sum = terms_[monomial];
  sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(sum) + factor);
  if (sum == 0) terms_.erase(monomial);
}

Polynomial Polynomial::Of(const Expr& integer) {
  constexpr std::int64_t kLongestShift = 30;
  const Expr& bare = Unconverted(integer);
  if (const std::optional<std::int64_t> constant = ConstantOf(bare)) return *constant;
  if (!bare.type().is_integer() || !bare.type().is_scalar()) return Atom(bare);
  if (bare.Is(Op::kUnary, "-")) return Of(bare[0]) * -1;
  if (bare.Is(Op::kCall, "mul24")) return Of(bare[0]) * Of(bare[1]);
  if (bare.Is(Op::kCall, "mad24")) return Of(bare[0]) * Of(bare[1]) + Of(bare[2]);
  if (!bare.Is(Op::kBinary) || bare[0].type().is_pointer()) return Atom(bare);
  if (bare->text == "+") return Of(bare[0]) + Of(bare[1]);
  if (bare->text == "-") return Of(bare[0]) - Of(bare[1]);
  if (bare->text == "*") return Of(bare[0]) * Of(bare[1]);
  const std::int64_t shift = bare->text == "<<" ? ConstantOf(bare[1]).value_or(-1) : -1;
  return shift >= 0 && shift <= kLongestShift ? Of(bare[0]) * (std::int64_t{1} << shift) : Atom(bare);
}

Polynomial Polynomial::OfPointer(const Expr& pointer) {
  if (pointer.Is(Op::kAddress)) return AddressOf(pointer[0]);
  if (pointer.Is(Op::kCast) && pointer[0].type().is_pointer()) return OfPointer(pointer[0]);
  if (!pointer.Is(Op::kBinary)) return Atom(pointer);
  return OfPointer(pointer[0]) +
         Of(pointer[1]) * pointer.type().element->Size() * (pointer->text == "+" ? 1 : -1);
}

Polynomial Polynomial::AddressOf(const Expr& place) {
  if (place.Is(Op::kMember) && place->number >= 0) return AddressOf(place[0]) + place->number;
  if (!place.Is(Op::kIndex)) return Atom(place);
  const Polynomial base = place[0].type().is_pointer() ? OfPointer(place[0]) : AddressOf(place[0]);
  return base + Of(place[1]) * place.type().Size();
}

std::optional<std::int64_t> Polynomial::AsConstant() const {
  if (terms_.empty()) return 0;
  return terms_.size() == 1 && terms_.contains({}) ? std::optional(terms_.at({})) : std::nullopt;
}

Polynomial Polynomial::Terms(const ExprTest& has) const {
  Polynomial chosen = *this;
  std::erase_if(chosen.terms_, [&](const auto& term) {
    return std::ranges::none_of(term.first, [&](const Expr& atom) { return AnyPart(atom, has); });
  });
  return chosen;
}

std::optional<Polynomial> Polynomial::Stride(const Expr& atom) const {
  Polynomial stride;
  const auto names = [&](const Expr& other) { return Mentions(other, atom); };
  for (auto [monomial, factor] :
       std::vector<std::pair<Monomial, std::int64_t>>(terms_.begin(), terms_.end())) {
    const std::size_t power = std::erase(monomial, atom);
    if (power > 1 || std::ranges::any_of(monomial, names)) return std::nullopt;
    if (power == 1) stride.Add(monomial, static_cast<std::uint64_t>(factor));
  }
  return stride;
}

Expr Polynomial::ToExpr(const Type& type) const {
  Expr sum = Zero(type);
  const std::vector<std::pair<Monomial, std::int64_t>> constant_last(terms_.rbegin(), terms_.rend());
  for (const auto& [monomial, coefficient] : constant_last) {
    Expr product = Integer(1, type);
    for (const Expr& atom : monomial) product = product * Cast(type, atom);
    const Expr factor = Integer(coefficient, type);
    sum = coefficient < 0 ? sum - product * (0 - factor) : sum + product * factor;
  }
  return sum;
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
  Polynomial sum = *this;
  for (const auto& [monomial, factor] : other.terms_) sum.Add(monomial, static_cast<std::uint64_t>(factor));
  return sum;
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
  Polynomial product;
  for (const auto& [left, one] : terms_) {
    for (const auto& [right, another] : other.terms_) {
      Monomial both = left;
      both.insert(both.end(), right.begin(), right.end());
      std::sort(both.begin(), both.end());
      product.Add(both, static_cast<std::uint64_t>(one) * static_cast<std::uint64_t>(another));
    }
  }
  return product;
}

}  // namespace clgauge::source::nest
