#include "source/rewrites/known_values.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>

#include "source/frontend/syntax.h"
#include "source/rewrites/effects.h"

namespace clgauge::source {
namespace {

using llvm::dyn_cast;

std::optional<double> NumberIn(const Launch& launch, const clang::ParmVarDecl& parameter) {
  const auto* scalar = std::get_if<Scalar>(&launch.arguments.at(parameter.getFunctionScopeIndex()));
  const clang::QualType type = parameter.getType();
  if (scalar == nullptr || !(type->isIntegerType() || type->isRealFloatingType())) return std::nullopt;
  using Kind = NumberType::Kind;
  const Kind whole = type->isSignedIntegerType() ? Kind::kSigned : Kind::kUnsigned;
  const NumberType number{type->isIntegerType() ? whole : Kind::kFloating, scalar->bytes.size()};
  const HostArray bytes(number.bytes);
  std::ranges::copy(scalar->bytes, bytes.bytes().begin());
  const double value = Numbers(bytes, number.bytes, {number}).Get(0);
  return std::abs(value) < kLargestExact ? std::optional(value) : std::nullopt;
}

// Bounds the whole-number expressions of a kernel over some of its work-items.
class IntervalEvaluator {
 public:
  IntervalEvaluator(const Rewriting& rewriting, const Launch& launch, const std::vector<Interval>& ids)
      : unit_(rewriting.unit), body_(*rewriting.kernel.getBody()), launch_(launch), ids_(ids) {}

  // As a truth value: within 0 and 1.
  Interval Truth(const clang::Expr& expression) const {
    const std::optional<Interval> value = Of(expression);
    if (!value) return {0, 1};
    return Decided(value->low > 0 || value->high < 0, value->low == 0 && value->high == 0);
  }

 private:
  static Interval Decided(bool always, bool never) { return {always ? 1.0 : 0.0, never ? 0.0 : 1.0}; }
  static Interval Not(Interval truth) { return {1 - truth.high, 1 - truth.low}; }

  // Nothing where a value might wrap around.
  std::optional<Interval> Of(const clang::Expr& expression) const {
    const clang::QualType type = expression.getType();
    if (!type->isIntegerType()) return std::nullopt;
    const std::optional<Interval> value = Unwrapped(*expression.IgnoreParens());
    const bool is_signed = type->isSignedIntegerType();
    const int bits =
        type->isBooleanType() ? 1 : static_cast<int>(8 * unit_.BytesOf(type)) - (is_signed ? 1 : 0);
    const double end = std::min<double>(std::exp2(bits), kLargestExact);
    return value && value->high < end && value->low >= (is_signed ? -end : 0) ? value : std::nullopt;
  }

  std::optional<Interval> Unwrapped(const clang::Expr& expression) const {
    if (const std::optional<std::int64_t> constant = unit_.ConstantOf(expression)) {
      return Interval{static_cast<double>(*constant), static_cast<double>(*constant)};
    }
    if (const auto* cast = dyn_cast<clang::CastExpr>(&expression)) return Of(*cast->getSubExpr());
    if (const auto* binary = dyn_cast<clang::BinaryOperator>(&expression)) return OfBinary(*binary);
    if (const auto* unary = dyn_cast<clang::UnaryOperator>(&expression)) {
      return unary->getOpcode() == clang::UO_LNot ? std::optional(Not(Truth(*unary->getSubExpr())))
                                                  : std::nullopt;
    }
    if (const clang::VarDecl* variable = VariableOf(expression)) return OfVariable(*variable);
    if (BuiltInOf(expression) != "get_global_id") return std::nullopt;
    const auto dimension = unit_.ConstantOf(*llvm::cast<clang::CallExpr>(expression).getArg(0));
    if (!dimension) return std::nullopt;
    return std::cmp_less(*dimension, ids_.size()) ? ids_[static_cast<std::size_t>(*dimension)] : Interval{};
  }

  std::optional<Interval> OfVariable(const clang::VarDecl& variable) const {
    if (IsModified(variable, body_)) return std::nullopt;
    if (const auto* parameter = dyn_cast<clang::ParmVarDecl>(&variable)) {
      const std::optional<double> value = NumberIn(launch_, *parameter);
      return value ? std::optional(Interval{*value, *value}) : std::nullopt;
    }
    const clang::Expr* start = variable.getInit();
    return start != nullptr && UsesOf(variable, *start).empty() ? Of(*start) : std::nullopt;
  }

  std::optional<Interval> OfBinary(const clang::BinaryOperator& binary) const {
    if (binary.isLogicalOp()) {
      const Interval a = Truth(*binary.getLHS());
      const Interval b = Truth(*binary.getRHS());
      if (binary.getOpcode() == clang::BO_LAnd) return Interval{a.low * b.low, a.high * b.high};
      return Interval{std::max(a.low, b.low), std::max(a.high, b.high)};
    }
    const std::optional<Interval> a = Of(*binary.getLHS());
    const std::optional<Interval> b = Of(*binary.getRHS());
    if (!a || !b) return std::nullopt;
    switch (binary.getOpcode()) {
      case clang::BO_Add:
        return Interval{a->low + b->low, a->high + b->high};
      case clang::BO_Sub:
        return Interval{a->low - b->high, a->high - b->low};
      case clang::BO_Mul: {
        const auto [low, high] =
            std::minmax({a->low * b->low, a->low * b->high, a->high * b->low, a->high * b->high});
        return Interval{low, high};
      }
      case clang::BO_LT:
        return Less(*a, *b);
      case clang::BO_GT:
        return Less(*b, *a);
      case clang::BO_GE:
        return Not(Less(*a, *b));
      case clang::BO_LE:
        return Not(Less(*b, *a));
      default:
        return std::nullopt;
    }
  }

  static Interval Less(Interval a, Interval b) { return Decided(a.high < b.low, a.low >= b.high); }

  const Unit& unit_;
  const clang::Stmt& body_;
  const Launch& launch_;
  const std::vector<Interval>& ids_;
};

// The answer that all launches give.
template <typename Question>
auto Unanimous(const Rewriting& rewriting, const Question& ask) {
  const std::vector<Launch>& launches = rewriting.request.launches;
  const auto first = ask(launches.at(0));
  return std::ranges::all_of(launches, [&](const Launch& one) { return ask(one) == first; }) ? first
                                                                                             : std::nullopt;
}

}  // namespace

std::optional<double> ArgumentOf(const Rewriting& rewriting, const clang::VarDecl& variable) {
  const auto* parameter = dyn_cast<clang::ParmVarDecl>(&variable);
  if (std::ranges::count(rewriting.kernel.parameters(), parameter) == 0) return std::nullopt;
  if (IsModified(variable, *rewriting.kernel.getBody())) return std::nullopt;
  return Unanimous(rewriting, [&](const Launch& launch) { return NumberIn(launch, *parameter); });
}

std::vector<Interval> IdsOf(const Launch& launch) {
  std::vector<Interval> ids;
  for (std::size_t d = 0; d < launch.global.size(); ++d) {
    const auto first = static_cast<double>(launch.offset.empty() ? 0 : launch.offset[d]);
    ids.push_back({first, first + static_cast<double>(launch.global[d]) - 1});
  }
  return ids;
}

std::optional<bool> TruthOf(const Rewriting& rewriting, const clang::Expr& condition, const Launch& launch,
                            const std::vector<Interval>& ids) {
  if (HasEffects(condition) || ReadsMemory(condition)) return std::nullopt;
  const Interval truth = IntervalEvaluator(rewriting, launch, ids).Truth(condition);
  return truth.low == truth.high ? std::optional(truth.low > 0) : std::nullopt;
}

std::optional<bool> TruthOf(const Rewriting& rewriting, const clang::Expr& condition) {
  return Unanimous(
      rewriting, [&](const Launch& launch) { return TruthOf(rewriting, condition, launch, IdsOf(launch)); });
}

}  // namespace clgauge::source
