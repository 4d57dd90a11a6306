// Two ways to spare a kernel its costly built-in functions. NativeFunctions calls the hardware's
// approximations. WithoutFunctions puts a sum of the arguments in place of each call, and a product in
// place of each floating-point division.
#include <optional>
#include <set>
#include <string>

#include "source/ablations.h"
#include "source/ablations/parts.h"
#include "source/frontend/syntax.h"

namespace clgauge::source {
namespace {

void CallNative(Rewriting& rewriting, const NativeFunctions& /*parameters*/) {
  static const std::set<std::string> native{"cos",  "exp",  "exp10", "exp2", "log",  "log10",
                                            "log2", "powr", "rsqrt", "sin",  "sqrt", "tan"};
  bool has_changed = false;
  for (const auto* call : FindAllReachable<clang::CallExpr>(rewriting.kernel)) {
    const std::string name = BuiltInOf(*call);
    if (!native.contains(name) || TypeName(LaneType(call->getType())) != "float") continue;
    rewriting.editor.Replace(*call->getCallee(), "native_" + name);
    has_changed = true;
  }
  if (!has_changed) throw Decline("it calls no function that has a native_ form");
}

bool DropCall(Rewriting& rewriting, const clang::CallExpr& call) {
  const Unit& unit = rewriting.unit;
  const std::optional<std::string> type = TypeName(call.getType());
  if (!IsCostly(BuiltInOf(call)) || !type) return false;
  RequireCountedLoops(unit, call);
  rewriting.editor.Replace(*call.getCallee(), "");
  for (unsigned index = 0; index < call.getNumArgs(); ++index) {
    const Span argument = unit.SpanOf(*call.getArg(index));
    rewriting.editor.Wrap(argument, "convert_" + *type + "(", ")");
    if (index == 0) continue;
    rewriting.editor.Replace(Span{argument.file, unit.SpanOf(*call.getArg(index - 1)).end, argument.begin},
                             " + ");
  }
  return true;
}

bool DropDivision(Rewriting& rewriting, const clang::BinaryOperator& binary) {
  const bool assigns = binary.getOpcode() == clang::BO_DivAssign;
  if (binary.getOpcode() != clang::BO_Div && !assigns) return false;
  if (!LaneType(binary.getType())->isFloatingType() || rewriting.unit.IsConstant(*binary.getRHS()))
    return false;
  RequireCountedLoops(rewriting.unit, binary);
  rewriting.editor.Replace(rewriting.unit.SpanOf(binary.getOperatorLoc()), assigns ? " *= " : " * ");
  return true;
}

void DropFunctions(Rewriting& rewriting, const WithoutFunctions& /*parameters*/) {
  bool has_changed = false;
  for (const auto* call : FindAllReachable<clang::CallExpr>(rewriting.kernel)) {
    has_changed = DropCall(rewriting, *call) || has_changed;
  }
  for (const auto* binary : FindAllReachable<clang::BinaryOperator>(rewriting.kernel)) {
    has_changed = DropDivision(rewriting, *binary) || has_changed;
  }
  if (!has_changed) throw Decline("it calls no costly function");
}

const Registration kNative(CallNative);
const Registration kWithout(DropFunctions);

}  // namespace
}  // namespace clgauge::source
