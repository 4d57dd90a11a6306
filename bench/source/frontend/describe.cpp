#include "source/frontend/describe.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>

#include "source/frontend/accesses.h"
#include "source/frontend/syntax.h"

namespace clgauge::source {
namespace {

using llvm::dyn_cast;
using llvm::isa;

constexpr std::size_t kMostFields = 4096;

void AddFields(const Unit& unit, clang::QualType type, const std::string& name, std::size_t offset,
               std::vector<NamedField>& fields) {
  if (const clang::ConstantArrayType* array = unit.context().getAsConstantArrayType(type)) {
    const clang::QualType element = array->getElementType();
    for (std::size_t i = 0; i < array->getSize().getZExtValue() && fields.size() < kMostFields; ++i) {
      AddFields(unit, element, fmt::format("{}[{}]", name, i), offset + i * unit.BytesOf(element), fields);
    }
  } else if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
    for (const clang::FieldDecl* field : record->fields()) {
      const bool needs_dot = !name.empty() && !field->getName().empty();
      AddFields(unit, field->getType(), name + (needs_dot ? "." : "") + field->getNameAsString(),
                offset + unit.context().getFieldOffset(field) / 8, fields);
      if (record->isUnion()) break;  // one member fills it
    }
  } else if (const clang::QualType lane = LaneType(type); lane->isArithmeticType()) {
    using Kind = NumberType::Kind;
    const Kind whole = lane->isSignedIntegerType() ? Kind::kSigned : Kind::kUnsigned;
    const NumberType number{lane->isFloatingType() ? Kind::kFloating : whole, unit.BytesOf(lane)};
    fields.push_back({name, {number, LanesOf(type), offset}});
  }
}

bool IsWritableGlobal(const clang::VarDecl& variable) {
  const clang::QualType type = variable.getASTContext().getBaseElementType(variable.getType());
  return variable.hasGlobalStorage() && type.getAddressSpace() == clang::LangAS::opencl_global &&
         !type.isConstQualified();
}

class Describer {
 public:
  Describer(const Unit& unit, const clang::FunctionDecl& kernel)
      : unit_(&unit), kernel_(&kernel), accesses_(AccessesOf(unit, kernel)) {}

  KernelFacts Facts() const {
    KernelFacts facts{.name = kernel_->getNameAsString(), .line = unit_->LineOf(kernel_->getLocation())};
    for (const clang::ParmVarDecl* parameter : kernel_->parameters())
      facts.parameters.push_back(Describe(*parameter));
    if (const auto* required = kernel_->getAttr<clang::ReqdWorkGroupSizeAttr>()) {
      facts.required_local = {required->getXDim(), required->getYDim(), required->getZDim()};
    }
    for (const clang::Stmt* node : FindAllReachable<clang::Stmt>(*kernel_)) Note(*node, facts);
    for (const KernelAccess& one : accesses_) {
      if (facts.group_dependence || one.access.space != Space::kLocal) continue;
      facts.group_dependence = {"local memory", unit_->LineOf(*one.access.node)};
    }
    facts.bound = Bound();
    return facts;
  }

 private:
  void Note(const clang::Stmt& node, KernelFacts& facts) const {
    static const std::set<std::string> of_groups{"barrier",       "get_enqueued_local_size", "get_group_id",
                                                 "get_local_id",  "get_local_linear_id",     "get_local_size",
                                                 "get_num_groups"};
    static const std::set<std::string> with_dimension{"get_global_id", "get_group_id", "get_local_id"};
    if (const auto* literal = dyn_cast<clang::FloatingLiteral>(&node)) {
      if (!literal->getType()->isSpecificBuiltinType(clang::BuiltinType::Double)) return;
      facts.double_literals.push_back({unit_->ExpandedText(node.getSourceRange()), unit_->LineOf(node)});
    }
    if (const auto* use = dyn_cast<clang::DeclRefExpr>(&node); use != nullptr && !facts.global_variable) {
      const auto* variable = dyn_cast<clang::VarDecl>(use->getDecl());
      if (variable != nullptr && IsWritableGlobal(*variable))
        facts.global_variable = {variable->getNameAsString(), unit_->LineOf(node)};
    }
    const std::string name = BuiltInOf(node);
    if (name.empty()) return;
    if (!facts.group_dependence && (of_groups.contains(name) || name.find("_group_") != std::string::npos)) {
      facts.group_dependence = {name, unit_->LineOf(node)};
    }
    if (with_dimension.contains(name)) {
      const std::int64_t dimension =
          unit_->ConstantOf(*llvm::cast<clang::CallExpr>(node).getArg(0)).value_or(2);
      facts.dimensions =
          std::clamp<std::size_t>(static_cast<std::size_t>(dimension) + 1, facts.dimensions, 3);
    }
  }

  Parameter Describe(const clang::ParmVarDecl& declared) const {
    Parameter parameter{.name = declared.getNameAsString(),
                        .declaration = unit_->ExpandedText(declared.getSourceRange())};
    clang::QualType type = declared.getType();
    const std::vector<Access> accesses = AccessesTo(declared);
    if (type->isSamplerT()) {
      parameter.kind = Parameter::Kind::kSampler;
      return parameter;
    }
    if (type->isImageType()) {
      parameter.kind = Parameter::Kind::kImage;
      parameter.space = Space::kImage;
      type = accesses.empty() ? unit_->context().getExtVectorType(unit_->context().FloatTy, 4)
                              : accesses[0].type;
    } else if (type->isPointerType()) {
      type = type->getPointeeType();
      parameter.kind = Parameter::Kind::kPointer;
      parameter.space = SpaceOf(type);
    }
    parameter.type = TypeName(type).value_or("");
    parameter.element_bytes = unit_->BytesOf(type);
    AddFields(*unit_, type, "", 0, parameter.fields);
    parameter.is_read =
        std::ranges::any_of(accesses, [](const Access& one) { return one.use != Use::kWrite; });
    parameter.is_written = !type.isConstQualified() && std::ranges::any_of(accesses, [](const Access& one) {
      return one.use != Use::kRead;
    });
    parameter.is_written_first = IsWrittenFirst(accesses);
    parameter.is_indexed_by_global_id =
        !accesses.empty() && !IsModified(declared, *kernel_->getBody()) &&
        std::ranges::all_of(accesses, [&](const Access& one) { return IsAtGlobalId(one, declared); });
    return parameter;
  }

  std::vector<Access> AccessesTo(const clang::ParmVarDecl& parameter) const {
    const clang::QualType type = parameter.getType();
    const Space space = SpaceOf(type->isPointerType() ? type->getPointeeType() : type);
    std::vector<Access> found;
    for (const auto& [access, function, origins] : accesses_) {
      if (origins.contains(&parameter) || (origins.contains(nullptr) && access.space == space))
        found.push_back(access);
    }
    return found;
  }

  // Whether the first access is a statement `x[i] = ...`, and all others are to `x[i]` later in its block.
  bool IsWrittenFirst(const std::vector<Access>& accesses) const {
    if (accesses.empty() || accesses[0].use != Use::kWrite) return false;
    if (std::ranges::count(accesses, Use::kWrite, &Access::use) == std::ssize(accesses)) return true;
    const clang::Expr& first = *accesses[0].node;
    const clang::Stmt* assignment = unit_->ParentOf(first);
    const clang::Stmt* block = unit_->ParentOf(*assignment);
    if (block == nullptr || !isa<clang::CompoundStmt>(block) || first.HasSideEffects(unit_->context()))
      return false;
    const auto is_changed = [&](const clang::DeclRefExpr* name) {
      return VariableOf(*name) != nullptr && IsModified(*VariableOf(*name), *block);
    };
    const auto is_later_and_same = [&](const Access& other) {
      const std::size_t at = unit_->TokenAt(other.node->getBeginLoc());
      return at > unit_->TokenAt(assignment->getEndLoc()) && at < unit_->TokenAt(block->getEndLoc()) &&
             unit_->ExpandedText(other.node->getSourceRange()) == unit_->ExpandedText(first.getSourceRange());
    };
    return std::ranges::none_of(FindAll<clang::DeclRefExpr>(first), is_changed) &&
           std::all_of(accesses.begin() + 1, accesses.end(), is_later_and_same);
  }

  bool IsGlobalId(const clang::Expr& expression) const {
    const clang::Expr* bare = expression.IgnoreParenCasts();
    if (const clang::VarDecl* variable = VariableOf(*bare)) {
      return variable->hasInit() && !IsModified(*variable, *kernel_->getBody()) &&
             VariableOf(*variable->getInit()) != variable && IsGlobalId(*variable->getInit());
    }
    return BuiltInOf(*bare) == "get_global_id" &&
           unit_->ConstantOf(*llvm::cast<clang::CallExpr>(bare)->getArg(0)) == 0;
  }

  bool IsAtGlobalId(const Access& access, const clang::ParmVarDecl& parameter) const {
    if (access.form != Access::Form::kLvalue || VariableOf(*access.pointer) != &parameter) return false;
    const auto* element = dyn_cast<clang::ArraySubscriptExpr>(unit_->ParentOf(*access.pointer));
    return element != nullptr && IsGlobalId(*element->getIdx());
  }

  std::optional<std::string> Bound() const {
    for (const clang::IfStmt* guard : FindAll<clang::IfStmt>(*kernel_->getBody())) {
      const auto* test = dyn_cast<clang::BinaryOperator>(guard->getCond()->IgnoreParenImpCasts());
      if (test == nullptr || !test->isRelationalOp()) continue;
      const bool has_id_first = test->getOpcode() == clang::BO_LT || test->getOpcode() == clang::BO_GE;
      const clang::Expr* id = has_id_first ? test->getLHS() : test->getRHS();
      const clang::VarDecl* limit =
          VariableOf(*(has_id_first ? test->getRHS() : test->getLHS())->IgnoreParenCasts());
      if (IsGlobalId(*id) && llvm::isa_and_nonnull<clang::ParmVarDecl>(limit))
        return limit->getNameAsString();
    }
    return std::nullopt;
  }

  const Unit* unit_;
  const clang::FunctionDecl* kernel_;
  std::vector<KernelAccess> accesses_;
};

}  // namespace

KernelFacts Describe(const Unit& unit, const clang::FunctionDecl& kernel) {
  return Describer(unit, kernel).Facts();
}

}  // namespace clgauge::source
