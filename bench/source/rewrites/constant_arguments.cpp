// With an argument's value the compiler can unroll a loop, divide by multiplying, and fold offsets into
// addresses. The parameter stays, so the host code does too.
#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "source/frontend/registry.h"
#include "source/frontend/syntax.h"
#include "source/rewrites/effects.h"
#include "source/rewrites/known_values.h"
#include "source/rewrites/launches.h"
#include "source/rewrites/loops.h"
#include "source/rewrites/wording.h"
#include "support/text.h"

namespace clgauge::source {
namespace {

using llvm::dyn_cast;

// The division, the loop's head or the helper's call that a use is a part of. Else null.
const clang::Stmt* CostlyUserOf(const Unit& unit, const clang::Stmt& use) {
  const clang::Stmt* part = &use;
  for (const clang::Stmt* user = unit.ParentOf(use); user != nullptr;
       part = user, user = unit.ParentOf(*user)) {
    if (const auto* binary = dyn_cast<clang::BinaryOperator>(user);
        binary != nullptr && binary->getRHS() == part) {
      const auto kind = binary->getOpcode();
      if (kind == clang::BO_Div || kind == clang::BO_Rem || kind == clang::BO_DivAssign ||
          kind == clang::BO_RemAssign) {
        return user;
      }
    }
    if (const auto* call = dyn_cast<clang::CallExpr>(user); call != nullptr && HelperOf(*call) != nullptr)
      return user;
    if (const clang::Stmt* body = LoopBodyOf(*user)) return body == part ? nullptr : part;
  }
  return nullptr;
}

// False if the parameter stays const, as behind a typedef.
bool MakeAssignable(Rewriting& rewriting, const clang::ParmVarDecl& parameter) {
  if (!parameter.getType().isConstQualified()) return true;
  const Unit& unit = rewriting.unit;
  // A declaration's range leaves out the qualifiers before its type.
  for (std::size_t index = unit.TokenAt(parameter.getLocation());; --index) {
    const Token& token = unit.tokens()[index];
    if (token.text == "," || token.text == "(") return false;
    if (token.text != "const" || token.location.isMacroID()) continue;
    Span span = unit.SpanOf(token.location);
    if (unit.program().texts.at(span.file)[span.end] == ' ') ++span.end;
    rewriting.editor.Replace(span, "");
    return true;
  }
}

void FixArguments(Rewriting& rewriting) {
  RequireNoCallers(rewriting);
  const bool takes_all = rewriting.Number("all") != 0;
  Lines assignments;
  std::vector<std::string> names;
  std::vector<const clang::Stmt*> costly;
  bool has_others = false;
  for (const clang::ParmVarDecl* parameter : rewriting.kernel.parameters()) {
    const std::optional<double> value = ArgumentOf(rewriting, *parameter);
    const auto uses = UsesOf(*parameter, *rewriting.kernel.getBody());
    if (!value || uses.empty()) continue;
    std::vector<const clang::Stmt*> users;
    for (const clang::DeclRefExpr* use : uses) {
      if (const clang::Stmt* user = CostlyUserOf(rewriting.unit, *use)) users.push_back(user);
    }
    const bool is_whole = parameter->getType()->isIntegerType();
    if ((users.empty() && !(takes_all && is_whole)) || !MakeAssignable(rewriting, *parameter)) continue;
    has_others = has_others || users.empty();
    costly.insert(costly.end(), users.begin(), users.end());
    const bool is_float = !is_whole && rewriting.unit.BytesOf(parameter->getType()) <= sizeof(float);
    const std::string text =
        is_float ? fmt::format("{:#}f", static_cast<float>(*value)) : fmt::format("{}", *value);
    names.push_back(parameter->getNameAsString());
    assignments.push_back(fmt::format("{} = {};", names.back(), text));
    Assume(rewriting, fmt::format("{} is {}", names.back(), text));
  }
  if (names.empty() || takes_all != has_others) throw Decline("it has no argument that is worth fixing");
  assignments.insert(assignments.begin(), "// As the host passes them, for the compiler to build on.");
  InsertAtTop(rewriting, assignments);
  rewriting.result.summary = fmt::format("make {} constant", Listed(names));
  if (!costly.empty()) rewriting.result.line = InnermostLine(rewriting.unit, costly);
}

const Registration kFixArguments("constant_arguments", FixArguments);

}  // namespace
}  // namespace clgauge::source
