#include "source/instrument/arithmetic.h"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <string_view>

#include "source/frontend/syntax.h"

namespace clgauge::source {
namespace {

Arithmetic OnLanes(const Unit& unit, clang::QualType type, double operations) {
  const clang::QualType lane = LaneType(type);
  if (!lane->isFloatingType()) return {.integer = operations};
  if (unit.BytesOf(lane) == 2) return {.f16 = operations};
  return unit.BytesOf(lane) == 4 ? Arithmetic{.f32 = operations} : Arithmetic{.f64 = operations};
}

Arithmetic OfOperator(const Unit& unit, const clang::BinaryOperator& binary) {
  using Operator = clang::BinaryOperator;
  clang::BinaryOperatorKind kind = binary.getOpcode();
  clang::QualType type = binary.getType();
  if (const auto* compound = llvm::dyn_cast<clang::CompoundAssignOperator>(&binary)) {
    kind = Operator::getOpForCompoundAssignment(kind);
    type = compound->getComputationResultType();
  }
  if (!Operator::isAdditiveOp(kind) && !Operator::isMultiplicativeOp(kind) && !Operator::isBitwiseOp(kind) &&
      !Operator::isShiftOp(kind)) {
    return {};
  }
  const auto lanes = static_cast<double>(LanesOf(type));
  Arithmetic arithmetic = OnLanes(unit, type, lanes);
  if ((kind == clang::BO_Div || kind == clang::BO_Rem) && !unit.IsConstant(*binary.getRHS()))
    arithmetic.divisions = lanes;
  return arithmetic;
}

// Whether a built-in only moves, picks or converts values.
bool ComputesNothing(std::string_view name) {
  constexpr std::array kPrefixes{"as_",      "async_",     "atom",  "bitselect",  "clamp",   "convert_",
                                 "copysign", "fabs",       "fmax",  "fmin",       "get_",    "is",
                                 "max",      "min",        "read_", "select",     "shuffle", "sign",
                                 "step",     "sub_group_", "vload", "work_group_"};
  return std::ranges::any_of(kPrefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

Arithmetic OfBuiltIn(const Unit& unit, const clang::CallExpr& call, std::string name) {
  if (call.getNumArgs() == 0 || call.getType()->isVoidType() || ComputesNothing(name)) return {};
  const clang::QualType type = call.getArg(0)->getType();
  const auto lanes = static_cast<double>(LanesOf(type));
  const std::map<std::string, double> composite{
      {"cross", 9},         {"distance", 3 * lanes}, {"dot", 2 * lanes - 1},
      {"fma", 2 * lanes},   {"length", 2 * lanes},   {"mad", 2 * lanes},
      {"mad24", 2 * lanes}, {"mix", 3 * lanes},      {"normalize", 3 * lanes}};
  if (name.starts_with("fast_")) name.erase(0, std::string_view("fast_").size());
  return OnLanes(unit, type, composite.contains(name) ? composite.at(name) : lanes);
}

}  // namespace

Arithmetic ArithmeticOf(const Unit& unit, const clang::Expr& expression) {
  if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&expression))
    return OfOperator(unit, *binary);
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&expression)) {
    const auto lanes = static_cast<double>(LanesOf(unary->getType()));
    return unary->isIncrementDecrementOp() ? OnLanes(unit, unary->getType(), lanes) : Arithmetic{};
  }
  const std::string name = BuiltInOf(expression);
  return name.empty() ? Arithmetic{} : OfBuiltIn(unit, llvm::cast<clang::CallExpr>(expression), name);
}

}  // namespace clgauge::source
