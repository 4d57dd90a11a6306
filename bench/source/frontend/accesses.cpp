#include "source/frontend/accesses.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>

#include <clang/AST/ASTContext.h>

#include "source/frontend/syntax.h"

namespace clgauge::source {
namespace {

using llvm::dyn_cast;
using llvm::isa;

// The pointer or array that an lvalue is reached through, or the variable that it is a part of.
const clang::Expr& BaseOf(const clang::Expr& lvalue) {
  const clang::Expr* bare = lvalue.IgnoreParens();
  const clang::Expr* base = nullptr;
  if (const auto* member = dyn_cast<clang::MemberExpr>(bare)) base = member->getBase();
  if (const auto* lanes = dyn_cast<clang::ExtVectorElementExpr>(bare)) base = lanes->getBase();
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(bare)) base = element->getBase();
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(bare)) base = unary->getSubExpr();
  if (base == nullptr) return *bare;
  return base->isGLValue() ? BaseOf(*base) : *base;
}

class Finder {
 public:
  explicit Finder(const Unit& unit) : unit_(&unit) {}

  void Visit(const clang::Stmt& node) {
    if (isa<clang::UnaryExprOrTypeTraitExpr>(node)) return;  // sizeof runs nothing
    if (const auto* cast = dyn_cast<clang::ImplicitCastExpr>(&node)) {
      if (cast->getCastKind() == clang::CK_LValueToRValue) AddLvalue(*cast->getSubExpr(), Use::kRead);
    } else if (const auto* binary = dyn_cast<clang::BinaryOperator>(&node)) {
      if (binary->isAssignmentOp())
        AddLvalue(*binary->getLHS(), binary->isCompoundAssignmentOp() ? Use::kUpdate : Use::kWrite);
    } else if (const auto* unary = dyn_cast<clang::UnaryOperator>(&node)) {
      if (unary->isIncrementDecrementOp()) AddLvalue(*unary->getSubExpr(), Use::kUpdate);
    } else if (const std::string name = BuiltInOf(node); !name.empty()) {
      AddCall(*llvm::cast<clang::CallExpr>(&node), name);
    }
    for (const clang::Stmt* child : node.children()) {
      if (child != nullptr) Visit(*child);
    }
  }

  std::vector<Access> found;

 private:
  void AddLvalue(const clang::Expr& lvalue, Use use) {
    const clang::Expr& base = BaseOf(lvalue);
    const bool is_variable = base.isGLValue() || !base.getType()->isPointerType();
    const Space space = SpaceOf(is_variable ? base.getType() : base.getType()->getPointeeType());
    if (is_variable && space != Space::kLocal) return;
    found.push_back({.node = lvalue.IgnoreParens(),
                     .pointer = &base,
                     .space = space,
                     .use = use,
                     .type = lvalue.getType(),
                     .bytes = unit_->BytesOf(lvalue.getType())});
  }

  void AddPointer(Access::Form form, const clang::CallExpr& call, unsigned argument, Use use,
                  std::size_t count = 1) {
    const clang::Expr* pointer = call.getArg(argument)->IgnoreImpCasts();
    if (!pointer->getType()->isPointerType() && !pointer->getType()->isArrayType()) return;
    const clang::QualType type = pointer->getType()->isArrayType()
                                     ? unit_->context().getAsArrayType(pointer->getType())->getElementType()
                                     : pointer->getType()->getPointeeType();
    found.push_back(
        {form, &call, call.getArg(argument), SpaceOf(type), use, type, count * unit_->BytesOf(type)});
  }

  void AddCall(const clang::CallExpr& call, const std::string& name) {
    static const std::set<std::string> with_second_result{"fract", "frexp",  "lgamma_r",
                                                          "modf",  "remquo", "sincos"};
    if (call.getNumArgs() == 0) return;
    const unsigned last = call.getNumArgs() - 1;
    if (name.starts_with("vload")) {
      AddPointer(Access::Form::kVector, call, last, Use::kRead, LanesOf(call.getType()));
    } else if (name.starts_with("vstore")) {
      AddPointer(Access::Form::kVector, call, last, Use::kWrite, LanesOf(call.getArg(0)->getType()));
    } else if (name.starts_with("atomic_") || name.starts_with("atom_")) {
      AddPointer(Access::Form::kPointer, call, 0, Use::kAtomic);
    } else if (with_second_result.contains(name)) {
      AddPointer(Access::Form::kPointer, call, last, Use::kWrite);
    } else if (name.starts_with("async_work_group_")) {
      AddPointer(Access::Form::kCopy, call, 0, Use::kWrite);
      AddPointer(Access::Form::kCopy, call, 1, Use::kRead);
    } else if (name.starts_with("read_image")) {
      found.push_back(
          {Access::Form::kImage, &call, call.getArg(0), Space::kImage, Use::kRead, call.getType(), 1});
    } else if (name.starts_with("write_image")) {
      const clang::QualType pixel = call.getArg(last)->getType();
      found.push_back({Access::Form::kImage, &call, call.getArg(0), Space::kImage, Use::kWrite, pixel, 1});
    }
  }

  const Unit* unit_;
};

// Each value that the function gives to a variable that is a pointer. Null where its address is taken.
std::vector<std::pair<const clang::VarDecl*, const clang::Expr*>> Assignments(const clang::Stmt& body) {
  std::vector<std::pair<const clang::VarDecl*, const clang::Expr*>> all;
  for (const clang::VarDecl* variable : DeclaredIn(body)) {
    if (variable->hasInit()) all.emplace_back(variable, variable->getInit());
  }
  for (const auto* binary : FindAll<clang::BinaryOperator>(body)) {
    if (binary->getOpcode() == clang::BO_Assign)
      all.emplace_back(VariableOf(*binary->getLHS()), binary->getRHS());
  }
  for (const auto* unary : FindAll<clang::UnaryOperator>(body)) {
    if (unary->getOpcode() == clang::UO_AddrOf) all.emplace_back(VariableOf(*unary->getSubExpr()), nullptr);
  }
  std::erase_if(all, [](const auto& one) { return one.first == nullptr || !IsHandle(one.first->getType()); });
  return all;
}

}  // namespace

std::vector<Access> AccessesIn(const Unit& unit, const clang::Stmt& root) {
  Finder finder(unit);
  finder.Visit(root);
  return std::move(finder.found);
}

bool IsHandle(clang::QualType type) {
  return type->isPointerType() || type->isImageType() || type->isSamplerT();
}

Space SpaceOf(clang::QualType type) {
  switch (type.getAddressSpace()) {
    case clang::LangAS::opencl_global:
      return type->isImageType() ? Space::kImage : Space::kGlobal;
    case clang::LangAS::opencl_constant:
      return Space::kConstant;
    case clang::LangAS::opencl_local:
      return Space::kLocal;
    default:
      return type->isImageType() ? Space::kImage : Space::kPrivate;
  }
}

const char* KeywordOf(Space space) {
  switch (space) {
    case Space::kConstant:
      return "constant";
    case Space::kLocal:
      return "local";
    case Space::kPrivate:
      return "private";
    default:
      return "global";
  }
}

Origins::Origins(const clang::FunctionDecl& function) {
  for (const clang::ParmVarDecl* parameter : function.parameters()) held_[parameter] = {parameter};
  for (const clang::VarDecl* variable : DeclaredIn(*function.getBody())) held_[variable] = {};
  const auto assignments = Assignments(*function.getBody());
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const auto& [variable, value] : assignments) {
      for (const clang::VarDecl* origin : value == nullptr ? Set{nullptr} : Of(*value)) {
        has_grown = held_[variable].insert(origin).second || has_grown;
      }
    }
  }
}

Origins::Set Origins::Of(const Access& access) const {
  return access.pointer->isGLValue() ? OfObject(*access.pointer) : Of(*access.pointer);
}

Origins::Set Origins::Of(const clang::Expr& pointer) const {
  const clang::Expr* bare = pointer.IgnoreParens();
  if (const auto* cast = dyn_cast<clang::CastExpr>(bare)) {
    const clang::Expr& operand = *cast->getSubExpr();
    if (cast->getCastKind() == clang::CK_NullToPointer) return {};
    if (cast->getCastKind() == clang::CK_ArrayToPointerDecay) return OfObject(operand);
    if (cast->getCastKind() == clang::CK_LValueToRValue) return OfValueIn(operand);
    return IsHandle(operand.getType()) ? Of(operand) : Set{nullptr};
  }
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(bare)) {
    return unary->getOpcode() == clang::UO_AddrOf ? OfObject(*unary->getSubExpr())
                                                  : OfValueIn(*unary->getSubExpr());
  }
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(bare)) {
    if (binary->isCompoundAssignmentOp()) return OfValueIn(*binary->getLHS());
    return Of(binary->getRHS()->getType()->isPointerType() ? *binary->getRHS() : *binary->getLHS());
  }
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(bare)) {
    Set origins = Of(*choice->getTrueExpr());
    origins.merge(Of(*choice->getFalseExpr()));
    return origins;
  }
  return {nullptr};
}

Origins::Set Origins::OfObject(const clang::Expr& lvalue) const {
  const clang::Expr& base = BaseOf(lvalue);
  if (!base.isGLValue()) return Of(base);
  // As an origin, a variable that is a pointer stands for what it points to.
  return {base.getType()->isPointerType() ? nullptr : VariableOf(base)};
}

Origins::Set Origins::OfValueIn(const clang::Expr& lvalue) const {
  const auto found = held_.find(VariableOf(lvalue));
  return found == held_.end() ? Set{nullptr} : found->second;
}

std::vector<KernelAccess> AccessesOf(const Unit& unit, const clang::FunctionDecl& kernel) {
  std::map<const clang::VarDecl*, Origins::Set> passed;  // to each parameter of a helper
  std::vector<KernelAccess> accesses;
  for (const clang::FunctionDecl* function : Reachable(kernel)) {
    const Origins origins(*function);
    for (const Access& access : AccessesIn(unit, *function->getBody())) {
      accesses.push_back({access, function, origins.Of(access)});
    }
    for (const clang::CallExpr* call : FindAll<clang::CallExpr>(*function->getBody())) {
      const clang::FunctionDecl* helper = HelperOf(*call);
      for (unsigned index = 0; helper != nullptr && index < helper->getNumParams(); ++index) {
        const clang::ParmVarDecl* parameter = helper->getParamDecl(index);
        if (IsHandle(parameter->getType())) passed[parameter].merge(origins.Of(*call->getArg(index)));
      }
    }
  }
  for (KernelAccess& access : accesses) {
    std::vector<const clang::VarDecl*> open(access.origins.begin(), access.origins.end());
    while (!open.empty()) {
      const auto found = passed.find(open.back());
      open.pop_back();
      if (found == passed.end()) continue;
      std::ranges::copy_if(found->second, std::back_inserter(open), [&](const clang::VarDecl* origin) {
        return access.origins.insert(origin).second;
      });
    }
    std::erase_if(access.origins, [&](const clang::VarDecl* origin) { return passed.contains(origin); });
  }
  return accesses;
}

}  // namespace clgauge::source
