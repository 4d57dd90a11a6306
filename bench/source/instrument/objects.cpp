#include "source/instrument/objects.h"

#include <algorithm>

#include "source/counters.h"
#include "source/frontend/accesses.h"
#include "source/frontend/syntax.h"

namespace clgauge::source {
namespace {

using llvm::dyn_cast;

constexpr const char* kUnknown = "CLG_OBJECTS";

// The extra parameter that goes with one of a function's own.
std::string CompanionOf(const clang::ParmVarDecl& parameter) {
  return fmt::format("clg_about{}", parameter.getFunctionScopeIndex());
}

const clang::FunctionDecl* FunctionOf(const clang::VarDecl& variable) {
  return dyn_cast<clang::FunctionDecl>(variable.getDeclContext());
}

// Null unless another statement can stand after it.
const clang::DeclStmt* StatementOf(const Unit& unit, const clang::VarDecl& variable) {
  for (const auto* statement : FindAll<clang::DeclStmt>(*FunctionOf(variable)->getBody())) {
    if (std::find(statement->decl_begin(), statement->decl_end(), &variable) == statement->decl_end())
      continue;
    return llvm::isa<clang::CompoundStmt>(unit.ParentOf(*statement)) ? statement : nullptr;
  }
  return nullptr;
}

}  // namespace

Objects::Objects(const Unit& unit, Editor& editor, const clang::FunctionDecl& kernel)
    : unit_(&unit), editor_(&editor), kernel_(&kernel) {
  for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
    if (IsHandle(parameter->getType()) && !parameter->getType()->isSamplerT()) objects_.push_back(parameter);
  }
  for (const clang::VarDecl* variable : DeclaredIn(*kernel.getBody())) {
    if (SpaceOf(variable->getType()) == Space::kLocal) NumberOf(variable);
  }
}

std::string Objects::NumberOf(const clang::VarDecl* origin) {
  if (origin == nullptr || origin->getType()->isIncompleteType()) return kUnknown;
  const auto number = static_cast<std::size_t>(std::ranges::find(objects_, origin) - objects_.begin());
  if (number < objects_.size()) return std::to_string(number);
  const auto* parameter = dyn_cast<clang::ParmVarDecl>(origin);
  if (parameter != nullptr && IsHandle(parameter->getType())) return CompanionOf(*parameter);
  const clang::DeclStmt* statement = origin->isLocalVarDecl() ? StatementOf(*unit_, *origin) : nullptr;
  if (origin->isLocalVarDecl() && statement == nullptr) return kUnknown;
  objects_.push_back(origin);
  if (statement != nullptr) editor_->InsertAfter(unit_->StatementSpan(*statement), Declaration(number));
  return std::to_string(number);
}

std::string Objects::IsNormalized(const clang::Expr& sampler) const {
  const clang::VarDecl* variable = VariableOf(sampler);
  if (const auto* parameter = llvm::dyn_cast_or_null<clang::ParmVarDecl>(variable)) {
    return CompanionOf(*parameter) + (FunctionOf(*parameter) == kernel_ ? ".x" : "");
  }
  if (variable != nullptr && variable->hasInit()) return IsNormalized(*variable->getInit());
  // CLK_NORMALIZED_COORDS_TRUE is 1 in Clang's header.
  return std::to_string(unit_->ConstantOf(*sampler.IgnoreParenImpCasts()).value_or(0) & 1);
}

std::string Objects::ExtraParameters(const clang::FunctionDecl& function) const {
  std::string text;
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    if (!IsHandle(parameter->getType())) continue;
    text += fmt::format(", {} {}", &function == kernel_ ? "ulong2" : "uint", CompanionOf(*parameter));
  }
  return text;
}

std::string Objects::Declarations(const clang::FunctionDecl* function) const {
  std::string text;
  for (std::size_t number = 0; number < objects_.size(); ++number) {
    if (FunctionOf(*objects_[number]) == function && !objects_[number]->isLocalVarDecl())
      text += Declaration(number);
  }
  return text;
}

std::string Objects::Declaration(std::size_t number) const {
  const clang::VarDecl& object = *objects_[number];
  const std::string name = object.getNameAsString();
  const std::uint64_t array_address = counters::kFirstArray + number * counters::kArraySpacing;
  if (!IsHandle(object.getType())) {
    return fmt::format(" clg_declare(clg, {0}, (size_t)&{1}, sizeof({1}), {2}ul);", number, name,
                       array_address);
  }
  const std::string extent = CompanionOf(llvm::cast<clang::ParmVarDecl>(object));
  if (object.getType()->isImageType()) {
    return fmt::format(
        " clg_declare(clg, {0}, {2}.x / get_image_width({1}) / get_image_height({1}), {2}.x, {2}.y);", number,
        name, extent);
  }
  const bool is_local = SpaceOf(object.getType()->getPointeeType()) == Space::kLocal;
  return fmt::format(" clg_declare(clg, {}, (size_t){}, {}.x, {});", number, name, extent,
                     is_local ? fmt::format("{}ul", array_address) : extent + ".y");
}

std::vector<std::size_t> Objects::BoundedParameters() const {
  std::vector<std::size_t> indices;
  for (const clang::ParmVarDecl* parameter : kernel_->parameters()) {
    if (IsHandle(parameter->getType())) indices.push_back(parameter->getFunctionScopeIndex());
  }
  return indices;
}

std::vector<std::string> Objects::Names() const {
  std::vector<std::string> names(objects_.size());
  std::ranges::transform(objects_, names.begin(),
                         [](const auto* object) { return object->getNameAsString(); });
  return names;
}

std::vector<Space> Objects::Spaces() const {
  std::vector<Space> spaces(objects_.size());
  std::ranges::transform(objects_, spaces.begin(), [](const clang::VarDecl* object) {
    const clang::QualType type = object->getType();
    return SpaceOf(type->isPointerType() ? type->getPointeeType() : type);
  });
  return spaces;
}

}  // namespace clgauge::source
