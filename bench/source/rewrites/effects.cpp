#include "source/rewrites/effects.h"

#include <algorithm>

#include <llvm/ADT/FoldingSet.h>

#include "source/frontend/syntax.h"

namespace clgauge::source {
namespace {

using llvm::dyn_cast;
using llvm::isa;

template <typename Predicate>
bool AnyNode(const clang::Stmt& root, const Predicate& holds) {
  return std::ranges::any_of(FindAll<clang::Stmt>(root),
                             [&](const clang::Stmt* node) { return holds(*node); });
}

bool TakesPointer(const clang::CallExpr& call) {
  return std::ranges::any_of(
      llvm::ArrayRef(call.getArgs(), call.getNumArgs()),
      [](const clang::Expr* argument) { return argument->getType()->isPointerType(); });
}

bool CallChangesMemory(const clang::CallExpr& call) {
  if (const clang::FunctionDecl* helper = HelperOf(call)) return ChangesMemory(*helper->getBody());
  const std::string name = BuiltInOf(call);
  if (name.starts_with("vload")) return false;
  if (name.starts_with("get_")) return false;
  return name.empty() || call.getType()->isVoidType() || TakesPointer(call) ||
         name.find("_group_") != std::string::npos;
}

bool IsPrivate(const clang::VarDecl& variable) {
  const clang::LangAS space = variable.getType().getAddressSpace();
  return space == clang::LangAS::opencl_private || space == clang::LangAS::Default;
}

}  // namespace

const clang::VarDecl* OwnerOf(const clang::Expr& place) {
  const clang::VarDecl* variable = VariableOf(WholeOf(place));
  return variable != nullptr && IsPrivate(*variable) ? variable : nullptr;
}

const clang::VarDecl* AddressedBy(const Unit& unit, const clang::Stmt& node) {
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(&node)) {
    return unary->getOpcode() == clang::UO_AddrOf ? OwnerOf(*unary->getSubExpr()) : nullptr;
  }
  const auto* cast = dyn_cast<clang::ImplicitCastExpr>(&node);
  if (cast == nullptr || cast->getCastKind() != clang::CK_ArrayToPointerDecay) return nullptr;
  return isa<clang::ArraySubscriptExpr>(UserOf(unit, node)) ? nullptr : OwnerOf(*cast->getSubExpr());
}

bool ChangesMemory(const clang::Stmt& root) {
  return AnyNode(root, [](const clang::Stmt& node) {
    if (const clang::Expr* place = WrittenBy(node)) return OwnerOf(*place) == nullptr;
    if (const auto* call = dyn_cast<clang::CallExpr>(&node)) return CallChangesMemory(*call);
    const auto* value = dyn_cast<clang::Expr>(&node);
    return isa<clang::AsmStmt>(node) || (value != nullptr && value->getType().isVolatileQualified());
  });
}

bool HasEffects(const clang::Stmt& root) {
  return ChangesMemory(root) ||
         AnyNode(root, [](const clang::Stmt& node) { return WrittenBy(node) != nullptr; });
}

bool ReadsMemory(const clang::Stmt& root) {
  return AnyNode(root, [](const clang::Stmt& node) {
    if (const auto* call = dyn_cast<clang::CallExpr>(&node)) {
      const clang::FunctionDecl* helper = HelperOf(*call);
      if (helper != nullptr) return ReadsMemory(*helper->getBody());
      return TakesPointer(*call) || BuiltInOf(*call).starts_with("read_image");
    }
    const auto* cast = dyn_cast<clang::ImplicitCastExpr>(&node);
    return cast != nullptr && cast->getCastKind() == clang::CK_LValueToRValue &&
           OwnerOf(*cast->getSubExpr()) == nullptr;
  });
}

std::vector<const clang::DeclRefExpr*> UsesOf(const clang::VarDecl& variable, const clang::Stmt& root) {
  std::vector<const clang::DeclRefExpr*> uses = FindAll<clang::DeclRefExpr>(root);
  std::erase_if(uses, [&](const clang::DeclRefExpr* use) { return use->getDecl() != &variable; });
  return uses;
}

bool IsInvariant(const clang::Expr& expression, const clang::Stmt& root) {
  const std::vector<const clang::VarDecl*> declared = DeclaredIn(root);
  return std::ranges::none_of(FindAll<clang::DeclRefExpr>(expression), [&](const clang::DeclRefExpr* use) {
    const clang::VarDecl* variable = VariableOf(*use);
    return variable != nullptr && (std::ranges::count(declared, variable) > 0 || IsModified(*variable, root));
  });
}

bool IsSame(const Unit& unit, const clang::Expr& one, const clang::Expr& other) {
  const auto profile = [&](const clang::Expr& expression) {
    llvm::FoldingSetNodeID id;
    expression.IgnoreParenImpCasts()->Profile(id, unit.context(), /*Canonical=*/true);
    return id;
  };
  return profile(one) == profile(other);
}

bool IsWithin(const Unit& unit, const clang::Stmt& node, const clang::Stmt& root) {
  const clang::Stmt* above = &node;
  while (above != nullptr && above != &root) above = unit.ParentOf(*above);
  return above != nullptr;
}

const clang::Stmt* UserOf(const Unit& unit, const clang::Stmt& node) {
  const clang::Stmt* user = unit.ParentOf(node);
  while (llvm::isa_and_nonnull<clang::ParenExpr, clang::ImplicitCastExpr>(user)) user = unit.ParentOf(*user);
  return user;
}

bool IsDiscarded(const Unit& unit, const clang::Expr& expression) {
  const clang::Stmt* user = UserOf(unit, expression);
  if (const auto* branch = dyn_cast<clang::IfStmt>(user))
    return !IsWithin(unit, expression, *branch->getCond());
  if (const auto* loop = dyn_cast<clang::ForStmt>(user)) return IsWithin(unit, expression, *loop->getBody());
  if (const auto* loop = dyn_cast<clang::WhileStmt>(user))
    return IsWithin(unit, expression, *loop->getBody());
  return isa<clang::CompoundStmt, clang::SwitchCase>(user) &&
         !llvm::isa_and_nonnull<clang::StmtExpr>(unit.ParentOf(*user));
}

std::optional<std::vector<const clang::ArraySubscriptExpr*>> ElementsOf(const Unit& unit,
                                                                        const clang::VarDecl& array,
                                                                        const clang::Stmt& root) {
  std::vector<const clang::ArraySubscriptExpr*> elements;
  for (const clang::Expr* part : UsesOf(array, root)) {
    do {
      const auto* element = dyn_cast<clang::ArraySubscriptExpr>(UserOf(unit, *part));
      if (element == nullptr || element->getLHS()->IgnoreParenImpCasts() != part) return std::nullopt;
      part = element;
    } while (part->getType()->isArrayType());
    const auto* unary = dyn_cast<clang::UnaryOperator>(UserOf(unit, *part));
    if (unary != nullptr && unary->getOpcode() == clang::UO_AddrOf) {
      const clang::Stmt* user = UserOf(unit, *unary);
      if (!BuiltInOf(*user).starts_with("atom")) return std::nullopt;  // an atomic stays within its element
    }
    elements.push_back(llvm::cast<clang::ArraySubscriptExpr>(part));
  }
  return elements;
}

bool IsLocal(clang::QualType type) { return type.getAddressSpace() == clang::LangAS::opencl_local; }

void RequireNoPrivatePointers(const Unit& unit, const clang::Stmt& root) {
  Walk(root, [&](const clang::Stmt& node) {
    const clang::VarDecl* variable = AddressedBy(unit, node);
    if (variable == nullptr) return;
    const auto* call = dyn_cast<clang::CallExpr>(UserOf(unit, node));
    if (call == nullptr || call->getType()->isPointerType()) {
      throw Decline("it keeps a pointer to {}", variable->getNameAsString());
    }
  });
}

}  // namespace clgauge::source
