// pow takes dozens of instructions, whatever its exponent. A small whole one needs a few multiplications,
// which are also more accurate than pow has to be.
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "source/edits/launches.h"
#include "source/edits/syntax.h"
#include "source/frontend/registry.h"
#include "source/frontend/syntax.h"
#include "source/schedules.h"
#include "support/text.h"

namespace clgauge::source {
namespace {

using llvm::dyn_cast;

constexpr double kLargestExponent = 8;

// pow rounds its result. A bare product could be fused with the next sum, and x * x - y * y is then not 0
// where x equals y. So the last step is one that no compiler fuses.
std::string RoundedPower(const std::string& factor, std::size_t exponent, const std::string& type) {
  const auto product = [&](std::size_t factors) { return Join(std::vector(factors, factor), " * "); };
  if (exponent == 1) return '(' + factor + ')';
  if (exponent % 2 == 1) return fmt::format("copysign({}, {})", product(exponent), factor);
  return fmt::format("fma({}, {}, {})", product(exponent - 1), factor,
                     type == "float" ? "0.0f" : '(' + type + ")0");
}

class PowerMultiplier {
 public:
  explicit PowerMultiplier(Rewriting& rewriting) : rewriting_(rewriting), unit_(rewriting.unit) {}

  void Run() {
    for (const clang::FunctionDecl* function : Reachable(rewriting_.kernel)) {
      body_ = function->getBody();
      ReplaceUnder(*body_, rewriting_.editor);
    }
    if (replaced_.empty()) throw Decline("it calls pow with no small whole exponent");
    rewriting_.result.change.terms.Permit(contract::Permission::kRounding);
    rewriting_.result.change.summary = "multiply in place of pow";
    rewriting_.result.change.line = InnermostLine(unit_, replaced_);
  }

 private:
  std::optional<double> ValueOf(const clang::Expr& expression, const clang::VarDecl*& argument) const {
    const clang::Expr* bare = expression.IgnoreParenImpCasts();
    if (const auto* cast = dyn_cast<clang::CastExpr>(bare);
        cast != nullptr && LaneType(cast->getType())->isFloatingType()) {
      return ValueOf(*cast->getSubExpr(), argument);
    }
    if (clang::Expr::EvalResult result;
        bare->EvaluateAsRValue(result, unit_.context()) && !HasEffects(*bare)) {
      if (result.Val.isInt()) return static_cast<double>(result.Val.getInt().getExtValue());
      if (result.Val.isFloat()) return result.Val.getFloat().convertToDouble();
    }
    const clang::VarDecl* variable = VariableOf(*bare);
    if (variable == nullptr || variable->getType()->isBooleanType() || IsModified(*variable, *body_))
      return std::nullopt;
    if (const clang::Expr* start = variable->getInit()) {
      return UsesOf(*variable, *start).empty() ? ValueOf(*start, argument) : std::nullopt;
    }
    argument = variable;
    return ArgumentOf(rewriting_, *variable);
  }

  // Of a call that can be multiplied out.
  std::optional<std::size_t> ExponentOf(const clang::Stmt& node) {
    const std::string name = BuiltInOf(node);
    if ((name != "pow" && name != "pown") || HasEffects(node)) return std::nullopt;  // powr(-1, 2) is NaN
    const clang::VarDecl* argument = nullptr;
    const std::optional<double> value = ValueOf(*llvm::cast<clang::CallExpr>(node).getArg(1), argument);
    if (!value || *value != std::floor(*value) || *value < 1 || *value > kLargestExponent)
      return std::nullopt;
    if (argument != nullptr) {
      RequireNoCallers(rewriting_);
      RequireSameValue(rewriting_, *llvm::cast<clang::ParmVarDecl>(argument));
    }
    return static_cast<std::size_t>(*value);
  }

  void ReplaceUnder(const clang::Stmt& node, Editor& editor) {
    const std::optional<std::size_t> exponent = ExponentOf(node);
    if (!exponent) {
      for (const clang::Stmt* child : node.children()) {
        if (child != nullptr) ReplaceUnder(*child, editor);
      }
      return;
    }
    const auto& call = llvm::cast<clang::CallExpr>(node);
    const clang::Expr& base = *call.getArg(0)->IgnoreImpCasts();
    Editor inner(unit_);
    ReplaceUnder(base, inner);
    std::string factor = inner.TextOf(unit_.SpanOf(base));
    if (!IsPrimary(base)) factor = '(' + factor + ')';
    const std::string type = TypeName(call.getType()).value();
    if (type != TypeName(base.getType())) factor = fmt::format("({}){}", type, factor);
    editor.Replace(call, RoundedPower(factor, *exponent, type));
    replaced_.push_back(&call);
  }

  Rewriting& rewriting_;
  const Unit& unit_;
  const clang::Stmt* body_ = nullptr;  // of the function that is being read
  std::vector<const clang::Stmt*> replaced_;
};

void Multiply(Rewriting& rewriting, const MultiplyPowers& /*parameters*/) {
  PowerMultiplier(rewriting).Run();
}

const Registration kMultiplyPowers(Multiply);

}  // namespace
}  // namespace clgauge::source
