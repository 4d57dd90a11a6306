// One literal such as 0.5 makes a whole expression double, and the functions that it is passed to.
#include <cmath>
#include <vector>

#include "source/edits/syntax.h"
#include "source/frontend/registry.h"
#include "source/frontend/syntax.h"
#include "source/schedules.h"

namespace clgauge::source {
namespace {

bool IsDouble(clang::QualType type) {
  return LaneType(type)->isSpecificBuiltinType(clang::BuiltinType::Double);
}

// Whether the user asked for a double here, and did not get it by way of a literal.
bool AsksForDouble(const clang::Stmt& node) {
  const auto* value = llvm::dyn_cast<clang::Expr>(&node);
  if (value == nullptr || !IsDouble(value->getType())) return false;
  const auto* call = llvm::dyn_cast<clang::CallExpr>(value);
  return value->isLValue() || llvm::isa<clang::ExplicitCastExpr>(value) ||
         (call != nullptr &&
          (HelperOf(*call) != nullptr || BuiltInOf(*call).find("double") != std::string::npos));
}

// A double that becomes an integer may be there for its 53 bits.
bool TruncatesDouble(const clang::Stmt& node) {
  if (BuiltInOf(node).starts_with("convert_")) {
    const auto& call = llvm::cast<clang::CallExpr>(node);
    return LaneType(call.getType())->isIntegerType() && IsDouble(call.getArg(0)->getType());
  }
  const auto* cast = llvm::dyn_cast<clang::CastExpr>(&node);
  return cast != nullptr && cast->getCastKind() == clang::CK_FloatingToIntegral &&
         IsDouble(cast->getSubExpr()->getType());
}

void UseFloatLiterals(Rewriting& rewriting, const FloatLiterals& /*parameters*/) {
  std::vector<const clang::Stmt*> literals;
  for (const clang::Stmt* node : FindAllReachable<clang::Stmt>(rewriting.kernel)) {
    if (AsksForDouble(*node)) throw Decline("it computes in double on purpose");
    if (TruncatesDouble(*node)) throw Decline("it turns a double into an integer");
    const auto* literal = llvm::dyn_cast<clang::FloatingLiteral>(node);
    if (literal == nullptr || !IsDouble(literal->getType())) continue;
    const double value = literal->getValueAsApproximateDouble();
    if (value != 0 && !std::isnormal(static_cast<float>(value)))
      throw Decline("{} is out of float's range", value);
    const Span span = rewriting.unit.SpanOf(*literal);
    if (literal->getLocation().isMacroID()) {
      rewriting.editor.InsertBefore(span, "(float)");
    } else {
      rewriting.editor.InsertAfter(span, "f");
    }
    literals.push_back(literal);
  }
  if (literals.empty()) throw Decline("it has no double literal");
  rewriting.result.change.summary = "write the literals as floats";
  rewriting.result.change.line = InnermostLine(rewriting.unit, literals);
  rewriting.result.change.terms.Permit(contract::Permission::kPrecision);
}

const Registration kUseFloatLiterals(UseFloatLiterals);

}  // namespace
}  // namespace clgauge::source
