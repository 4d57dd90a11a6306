#include "source/frontend/syntax.h"

#include <algorithm>
#include <map>

#include <clang/AST/Attr.h>

namespace clgauge::source {
namespace {

using llvm::dyn_cast;

std::optional<std::string> ScalarName(clang::QualType type) {
  using Kind = clang::BuiltinType;
  static const std::map<Kind::Kind, std::string> names{
      {Kind::Void, "void"},   {Kind::Bool, "bool"},    {Kind::Char_S, "char"},   {Kind::SChar, "char"},
      {Kind::UChar, "uchar"}, {Kind::Short, "short"},  {Kind::UShort, "ushort"}, {Kind::Int, "int"},
      {Kind::UInt, "uint"},   {Kind::Long, "long"},    {Kind::ULong, "ulong"},   {Kind::Half, "half"},
      {Kind::Float, "float"}, {Kind::Double, "double"}};
  const auto* built_in = type->getAs<clang::BuiltinType>();
  if (built_in == nullptr || !names.contains(built_in->getKind())) return std::nullopt;
  return names.at(built_in->getKind());
}

}  // namespace

void Walk(const clang::Stmt& root, const std::function<void(const clang::Stmt&)>& visit) {
  visit(root);
  for (const clang::Stmt* child : root.children()) {
    if (child != nullptr) Walk(*child, visit);
  }
}

bool IsKernel(const clang::FunctionDecl& function) { return function.hasAttr<clang::OpenCLKernelAttr>(); }

const clang::FunctionDecl* HelperOf(const clang::CallExpr& call) {
  return call.getDirectCallee() == nullptr ? nullptr : call.getDirectCallee()->getDefinition();
}

std::string BuiltInOf(const clang::Stmt& node) {
  const auto* call = dyn_cast<clang::CallExpr>(&node);
  if (call == nullptr || call->getDirectCallee() == nullptr || HelperOf(*call) != nullptr) return "";
  return call->getDirectCallee()->getNameAsString();
}

std::vector<const clang::FunctionDecl*> Reachable(const clang::FunctionDecl& function) {
  std::vector<const clang::FunctionDecl*> reached{&function};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const clang::CallExpr* call : FindAll<clang::CallExpr>(*reached[next]->getBody())) {
      const clang::FunctionDecl* helper = HelperOf(*call);
      if (helper != nullptr && std::ranges::count(reached, helper) == 0) reached.push_back(helper);
    }
  }
  return reached;
}

const clang::VarDecl* VariableOf(const clang::Expr& expression) {
  const auto* reference = dyn_cast<clang::DeclRefExpr>(expression.IgnoreParenImpCasts());
  return reference == nullptr ? nullptr : dyn_cast<clang::VarDecl>(reference->getDecl());
}

std::vector<const clang::VarDecl*> DeclaredIn(const clang::Stmt& root) {
  std::vector<const clang::VarDecl*> variables;
  for (const clang::DeclStmt* statement : FindAll<clang::DeclStmt>(root)) {
    for (const clang::Decl* declaration : statement->decls()) {
      if (const auto* variable = dyn_cast<clang::VarDecl>(declaration)) variables.push_back(variable);
    }
  }
  return variables;
}

const clang::Expr& WholeOf(const clang::Expr& part) {
  const clang::Expr* bare = part.IgnoreParens();
  if (const auto* member = dyn_cast<clang::MemberExpr>(bare); member != nullptr && !member->isArrow()) {
    return WholeOf(*member->getBase());
  }
  if (const auto* lane = dyn_cast<clang::ExtVectorElementExpr>(bare); lane != nullptr && !lane->isArrow()) {
    return WholeOf(*lane->getBase());
  }
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(bare)) {
    const clang::Expr* base = element->getBase()->IgnoreParenImpCasts();
    if (!base->getType()->isPointerType()) return WholeOf(*base);
  }
  return *bare;
}

const clang::Expr* WrittenBy(const clang::Stmt& node) {
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(&node)) {
    return binary->isAssignmentOp() ? binary->getLHS()->IgnoreParens() : nullptr;
  }
  const auto* unary = dyn_cast<clang::UnaryOperator>(&node);
  return unary != nullptr && unary->isIncrementDecrementOp() ? unary->getSubExpr()->IgnoreParens() : nullptr;
}

bool IsModified(const clang::VarDecl& variable, const clang::Stmt& root) {
  bool is_modified = false;
  Walk(root, [&](const clang::Stmt& node) {
    const auto* unary = dyn_cast<clang::UnaryOperator>(&node);
    const bool takes_address = unary != nullptr && unary->getOpcode() == clang::UO_AddrOf;
    const clang::Expr* target = takes_address ? unary->getSubExpr() : WrittenBy(node);
    is_modified = is_modified || (target != nullptr && VariableOf(WholeOf(*target)) == &variable);
  });
  return is_modified;
}

std::optional<std::string> TypeName(clang::QualType type) {
  if (const std::optional<std::string> scalar = ScalarName(LaneType(type))) {
    return type->isVectorType() ? *scalar + std::to_string(LanesOf(type)) : *scalar;
  }
  if (const auto* atomic = type->getAs<clang::AtomicType>()) {
    if (const std::optional<std::string> value = ScalarName(atomic->getValueType()))
      return "atomic_" + *value;
  }
  const clang::TagDecl* tag = type->getAsTagDecl();
  const auto* alias = type->getAs<clang::TypedefType>();
  if (alias != nullptr && (tag == nullptr || !alias->desugar().hasQualifiers())) {
    return alias->getDecl()->getNameAsString();
  }
  if (tag != nullptr && !tag->getName().empty())
    return tag->getKindName().str() + ' ' + tag->getNameAsString();
  return std::nullopt;
}

std::size_t LanesOf(clang::QualType type) {
  const auto* vector = type->getAs<clang::VectorType>();
  return vector == nullptr ? 1 : vector->getNumElements();
}

clang::QualType LaneType(clang::QualType type) {
  const auto* vector = type->getAs<clang::VectorType>();
  return vector == nullptr ? type : vector->getElementType();
}

}  // namespace clgauge::source
