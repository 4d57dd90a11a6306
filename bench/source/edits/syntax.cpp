#include "source/edits/syntax.h"

#include <algorithm>

#include "source/frontend/syntax.h"
#include "source/nest/built_ins.h"

namespace clgauge::source {

bool HasEffects(const clang::Stmt& root) {
  return std::ranges::any_of(FindAll<clang::Stmt>(root), [](const clang::Stmt* node) {
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(node)) {
      const clang::FunctionDecl* helper = HelperOf(*call);
      return helper == nullptr ? nest::KindOfBuiltIn(BuiltInOf(*call)) > nest::CallKind::kLoad
                               : HasEffects(*helper->getBody());
    }
    const auto* value = llvm::dyn_cast<clang::Expr>(node);
    return WrittenBy(*node) != nullptr || llvm::isa<clang::AsmStmt>(node) ||
           (value != nullptr && value->getType().isVolatileQualified());
  });
}

bool IsPrimary(const clang::Expr& expression) {
  return llvm::isa<clang::DeclRefExpr, clang::IntegerLiteral, clang::FloatingLiteral, clang::ParenExpr,
                   clang::CallExpr, clang::ArraySubscriptExpr, clang::MemberExpr,
                   clang::ExtVectorElementExpr>(expression.IgnoreImpCasts());
}

std::vector<const clang::DeclRefExpr*> UsesOf(const clang::VarDecl& variable, const clang::Stmt& root) {
  std::vector<const clang::DeclRefExpr*> uses = FindAll<clang::DeclRefExpr>(root);
  std::erase_if(uses, [&](const clang::DeclRefExpr* use) { return use->getDecl() != &variable; });
  return uses;
}

const clang::Stmt* LoopAround(const Unit& unit, const clang::Stmt& node) {
  const clang::Stmt* above = unit.ParentOf(node);
  while (above != nullptr && !llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(above))
    above = unit.ParentOf(*above);
  return above;
}

Line InnermostLine(const Unit& unit, const std::vector<const clang::Stmt*>& nodes) {
  const auto depth = [&](const clang::Stmt* node) {
    int loops = 0;
    while ((node = LoopAround(unit, *node)) != nullptr) ++loops;
    return loops;
  };
  const std::vector<const clang::Stmt*> backwards(nodes.rbegin(), nodes.rend());
  return unit.LineOf(*std::ranges::max(backwards, {}, depth));
}

}  // namespace clgauge::source
