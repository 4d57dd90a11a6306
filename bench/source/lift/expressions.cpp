#include <algorithm>
#include <utility>

#include <clang/AST/ASTContext.h>

#include "source/frontend/syntax.h"
#include "source/lift/lifter.h"
#include "source/lift/spelling.h"
#include "source/nest/built_ins.h"
#include "source/nest/effects.h"

namespace clgauge::source {

using llvm::dyn_cast;
using llvm::isa;
using namespace nest;  // NOLINT(google-build-using-namespace): this folder does nothing but build nests

namespace {

// Whether a helper only computes its value from its arguments.
bool OnlyComputes(const clang::FunctionDecl& helper) {
  return !helper.getReturnType()->isVoidType() &&
         std::ranges::none_of(FindAllReachable<clang::Stmt>(helper), [](const clang::Stmt* node) {
           const std::string name = BuiltInOf(*node);
           const CallKind kind = name.empty() ? CallKind::kPure : KindOfBuiltIn(name);
           const auto* use = dyn_cast<clang::DeclRefExpr>(node);
           return kind == CallKind::kWorkItem || kind > CallKind::kPure || isa<clang::AsmStmt>(node) ||
                  (use != nullptr && (use->getType()->isPointerType() ||
                                      use->getType().getAddressSpace() == clang::LangAS::opencl_global));
         });
}

// Nothing for a sampler that is a parameter, and for any other type. No sampler can be assigned to.
std::optional<std::int64_t> SamplerBits(const Unit& unit, const clang::Expr& argument) {
  if (!argument.getType()->isSamplerT()) return std::nullopt;
  const clang::VarDecl* variable = VariableOf(argument);
  if (variable == nullptr) return unit.ConstantOf(*argument.IgnoreParenImpCasts());
  return variable->hasInit() ? SamplerBits(unit, *variable->getInit()) : std::nullopt;
}

// Whether running a block may change the value of an expression.
bool Disturbs(const Block& block, const Expr& value) {
  return (ChangesMemory(block) && !ConstantOf(value) && ReadsMemory(value)) ||
         MentionsAny(value, AssignedIn(block));
}

}  // namespace

Type Lifter::TypeOf(const clang::Expr& expression) const { return LiftType(unit_, expression.getType()); }

Expr Lifter::Condition(const clang::Expr& expression, Block& out) {
  return Cast(kBool, Value(expression, out));
}

void Lifter::Discard(const clang::Expr& expression, Block& out) {
  const clang::Expr& bare = *expression.IgnoreParens();
  if (const auto* step = dyn_cast<clang::UnaryOperator>(&bare);
      step != nullptr && step->isIncrementDecrementOp()) {
    const Expr place = Value(*step->getSubExpr(), out);
    out.push_back(Assign(place, Binary(step->isIncrementOp() ? "+" : "-", place, 1)));
  } else if (const auto* pair = dyn_cast<clang::BinaryOperator>(&bare);
             pair != nullptr && pair->isCommaOp()) {
    Discard(*pair->getLHS(), out);
    Discard(*pair->getRHS(), out);
  } else {
    Value(bare, out);
  }
}

// From left to right, as compilers do it.
std::vector<Expr> Lifter::Values(llvm::ArrayRef<const clang::Expr*> expressions, Block& out) {
  std::vector<Expr> values;
  for (const clang::Expr* expression : expressions) {
    Block effects;
    Expr value = Value(*expression, effects);
    for (Expr& earlier : values) {
      if (!effects.empty() && Disturbs(effects, earlier)) earlier = Declare(out, "earlier", earlier);
    }
    Append(out, std::move(effects));
    values.push_back(std::move(value));
  }
  return values;
}

Expr Lifter::Constant(const clang::Expr& expression) const {
  const clang::QualType type = expression.getType();
  if (type->isSamplerT() && isa<clang::CastExpr>(expression) && VariableOf(expression) == nullptr) {
    return Literal(unit_.ExpandedText(expression.getSourceRange()), TypeOf(expression));
  }
  if (!type->isIntegerType() && !type->isRealFloatingType()) return {};
  std::optional<std::string> name = MacroOf(unit_, expression, keeps_macros_ && exits_.calls == 0);
  if (isa<clang::FloatingLiteral>(expression) && !name)
    name = unit_.ExpandedText(expression.getSourceRange());
  if (!name &&
      !isa<clang::IntegerLiteral, clang::CharacterLiteral, clang::UnaryExprOrTypeTraitExpr>(expression) &&
      expression.getStmtClass() != clang::Stmt::CXXBoolLiteralExprClass) {
    return {};
  }
  // Drivers give their flags different values.
  const bool is_whole = type->isIntegerType() && !name.value_or("").starts_with("CLK_");
  const std::optional<std::int64_t> value = is_whole ? unit_.ConstantOf(expression) : std::nullopt;
  if (!value) return name ? Literal(*name, TypeOf(expression)) : Expr();
  return Expr(Node{.type = TypeOf(expression), .text = name.value_or(""), .number = *value});
}

Expr Lifter::Reference(const clang::DeclRefExpr& reference) {
  const clang::ValueDecl* declared = reference.getDecl();
  if (const auto found = variables_.find(declared); found != variables_.end()) return found->second;
  if (isa<clang::EnumConstantDecl>(declared))
    return Integer(unit_.ConstantOf(reference).value(), TypeOf(reference));
  const std::string name = declared->getNameAsString();
  const auto hides = [&](const Expr& parameter) { return parameter->text == name; };
  const Type type = TypeOf(reference);
  if (type.space == Space::kGlobal || std::ranges::any_of(kernel_.parameters, hides)) {
    throw Decline("it uses the program's variable {}", name);
  }
  return variables_[declared] = type.is_scalar() ? Literal(name, type) : Variable(name, type);
}

Expr Lifter::Conversion(const clang::CastExpr& cast, Block& out) {
  if (cast.getCastKind() == clang::CK_NullToPointer) return Cast(TypeOf(cast), 0);
  Expr value = Value(*cast.getSubExpr(), out);
  switch (cast.getCastKind()) {
    case clang::CK_ToVoid:
      return {};
    case clang::CK_LValueToRValue:
    case clang::CK_AddressSpaceConversion:
    case clang::CK_IntToOCLSampler:
      return value;
    case clang::CK_ArrayToPointerDecay:
      return AddressOf(Index(value, 0));
    case clang::CK_NoOp:
      return isa<clang::ImplicitCastExpr>(cast) ? value : Cast(TypeOf(cast), value);
    case clang::CK_BooleanToSignedIntegral:
      return Cast(TypeOf(cast), Unary("-", value));
    default:
      const Type type = TypeOf(cast);
      const bool keeps_bits =
          cast.getCastKind() == clang::CK_BitCast && !type.is_pointer() && !(type == value.type());
      return keeps_bits ? Call("as_" + nest::Declaration(type.Plain()), type, {value}) : Cast(type, value);
  }
}

Expr Lifter::Prefix(const clang::UnaryOperator& operation, Block& out) {
  Expr operand = Value(*operation.getSubExpr(), out);
  if (operation.isIncrementDecrementOp()) {
    const Expr stepped = Cast(operand.type(), Binary(operation.isIncrementOp() ? "+" : "-", operand, 1));
    Expr value =
        Declare(out, operation.isPrefix() ? "stepped" : "before", operation.isPrefix() ? stepped : operand);
    out.push_back(Assign(operand, stepped));
    return value;
  }
  switch (operation.getOpcode()) {
    case clang::UO_Deref:
      return Index(operand, 0);
    case clang::UO_AddrOf:
      return AddressOf(operand);
    case clang::UO_Plus:
    case clang::UO_Extension:
      return operand;
    case clang::UO_LNot:
      return operand.type().is_vector() ? Unary("!", operand)
                                        : Cast(TypeOf(operation), Not(Cast(kBool, operand)));
    default:
      return Unary(clang::UnaryOperator::getOpcodeStr(operation.getOpcode()).str(), operand);
  }
}

Expr Lifter::Assignment(const clang::BinaryOperator& operation, Block& out) {
  Expr value = Value(*operation.getRHS(), out);
  Block effects;
  Expr place = Value(*operation.getLHS(), effects);
  if (!effects.empty() && Disturbs(effects, value)) value = Declare(out, "assigned", value);
  Append(out, std::move(effects));
  if (operation.isCompoundAssignmentOp())
    value = Binary(operation.getOpcodeStr().drop_back().str(), place, value);
  const bool is_used =
      isa_and_nonnull<clang::Expr, clang::DeclStmt, clang::ReturnStmt>(unit_.ParentOf(operation));
  if (is_used && !(place.Is(Op::kVariable) && OwnerOf(place))) {
    value = Declare(out, "assigned", Cast(place.type(), value));
    out.push_back(Assign(place, value));
    return value;
  }
  out.push_back(Assign(place, value));
  return place;
}

// One of two values, where finding each may take statements of its own.
Expr Lifter::Choice(const Expr& condition, const Type& type, const std::function<Expr(bool, Block&)>& arm,
                    Block& out) {
  Block taken;
  Block other;
  const Expr yes = arm(true, taken);
  const Expr no = arm(false, other);
  if (taken.empty() && other.empty() && yes) {
    if (type.is_bool() && ConstantOf(no) == 0) return Binary("&&", condition, yes);
    return type.is_bool() && ConstantOf(yes) == 1 ? Binary("||", condition, no) : Select(condition, yes, no);
  }
  if (condition.type().is_vector()) throw Decline("it chooses lanes between values with effects");
  Expr chosen = type == kVoid ? Expr() : Variable("chosen", type.Plain());
  if (chosen) {
    out.push_back(Let(chosen));
    taken.push_back(Assign(chosen, yes));
    other.push_back(Assign(chosen, no));
  }
  out.push_back(If(condition, std::move(taken), std::move(other)));
  return chosen;
}

Expr Lifter::Infix(const clang::BinaryOperator& operation, Block& out) {
  if (operation.isAssignmentOp()) return Assignment(operation, out);
  if (operation.isCommaOp()) {
    Discard(*operation.getLHS(), out);
    return Value(*operation.getRHS(), out);
  }
  if (operation.isLogicalOp() && !operation.getType()->isVectorType()) {
    const bool goes_on_if = operation.getOpcode() == clang::BO_LAnd;
    const auto arm = [&](bool holds, Block& block) {
      return holds == goes_on_if ? Condition(*operation.getRHS(), block) : Truth(holds);
    };
    return Cast(TypeOf(operation), Choice(Condition(*operation.getLHS(), out), kBool, arm, out));
  }
  const std::vector<Expr> sides = Values({operation.getLHS(), operation.getRHS()}, out);
  const Expr value = Binary(operation.getOpcodeStr().str(), sides[0], sides[1]);
  return value.type().is_pointer() ? value : Cast(TypeOf(operation), value);
}

Expr Lifter::Part(const clang::Expr& expression, Block& out) {
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(&expression)) {
    const std::vector<Expr> parts = Values({element->getBase(), element->getIdx()}, out);
    return Index(parts[0], parts[1]);
  }
  const auto whole = [&](const auto& part) {
    const Expr base = Value(*part.getBase(), out);
    return part.isArrow() ? Index(base, 0) : base;
  };
  const auto type = [&] {
    return LiftType(unit_, unit_.context().removeAddrSpaceQualType(expression.getType()));
  };
  if (const auto* field = dyn_cast<clang::MemberExpr>(&expression)) {
    const auto offset = static_cast<std::int64_t>(unit_.context().getFieldOffset(field->getMemberDecl()) / 8);
    return Member(whole(*field), {field->getMemberDecl()->getNameAsString(), type(), offset});
  }
  const auto* lanes = dyn_cast<clang::ExtVectorElementExpr>(&expression);
  if (lanes == nullptr) return {};
  llvm::SmallVector<std::uint32_t> numbers;
  lanes->getEncodedElementAccess(numbers);
  if (numbers.size() == 1) return Lane(whole(*lanes), numbers[0]);
  return Member(whole(*lanes), {lanes->getAccessor().getName().str(), type(), -1});
}

Expr Lifter::Called(const clang::CallExpr& call, Block& out) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  const std::string name = callee == nullptr ? "a block" : callee->getNameAsString();
  if (callee == nullptr || name == "printf" || name == "get_work_dim" || name.ends_with("linear_id") ||
      name.starts_with("get_enqueued") || callee->getIdentifier()->hadMacroDefinition()) {
    throw Decline("it calls {}", name);
  }
  std::vector<Expr> arguments = Values({call.getArgs(), call.getNumArgs()}, out);
  for (unsigned index = 0; index < call.getNumArgs(); ++index) {
    if (const auto bits = SamplerBits(unit_, *call.getArg(index))) kernel_.samplers[arguments[index]] = *bits;
  }
  if (const clang::FunctionDecl* helper = HelperOf(call)) {
    const auto is_plain = [](const Expr& one) {
      return !one.type().is_pointer() && one.type().space != Space::kImage;
    };
    if (inlining_ == Inlining::kAll || !OnlyComputes(*helper) || !std::ranges::all_of(arguments, is_plain)) {
      return Inline(*helper, arguments, out);
    }
    return Expr({Op::kCall, TypeOf(call), std::move(arguments), name, 1});
  }
  if (name == "barrier" || (name == "work_group_barrier" && arguments.size() == 1)) {
    out.push_back({.kind = Kind::kBarrier, .value = arguments.at(0)});
    return {};
  }
  if (KindOfBuiltIn(name) == CallKind::kWorkItem) {
    const std::optional<std::int64_t> dimension = ConstantOf(arguments.at(0));
    if (!dimension || *dimension > 2) throw Decline("it calls {} for a dimension that is no constant", name);
    return WorkItem(name, static_cast<std::size_t>(*dimension));
  }
  Expr value = Call(name, TypeOf(call), std::move(arguments));
  if (!HasEffects(value)) return value;
  if (!(value.type() == kVoid)) return Declare(out, "old", value);
  out.push_back(Do(value));
  return {};
}

Expr Lifter::Aggregate(const clang::Expr& expression, Block& out) {
  if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(&expression);
      literal != nullptr && !literal->getType()->isArrayType()) {
    return Value(*literal->getInitializer(), out);
  }
  if (const auto* list = dyn_cast<clang::InitListExpr>(&expression);
      list != nullptr && !list->getType()->isUnionType()) {
    std::vector<Expr> parts = Values({list->getInits(), list->getNumInits()}, out);
    const Type type = TypeOf(expression);
    if (type.is_scalar() && parts.size() == 1) return parts[0];
    std::int64_t lanes = 0;
    for (const Expr& part : parts) lanes += part.type().count;
    for (; type.is_vector() && lanes < type.count; ++lanes) parts.push_back(Zero(type.WithLanes(1)));
    return List(type, std::move(parts));
  }
  if (isa<clang::ImplicitValueInitExpr>(expression)) {
    const Type type = TypeOf(expression);
    return type.is_number() || type.is_pointer() ? Zero(type) : List(type, {});
  }
  throw Decline("line {} has an expression that is not standard OpenCL C", unit_.LineOf(expression).number);
}

Expr Lifter::Value(const clang::Expr& expression, Block& out) {
  if (Expr constant = Constant(expression)) return constant;
  if (const auto* inner = dyn_cast<clang::ParenExpr>(&expression)) return Value(*inner->getSubExpr(), out);
  if (const auto* inner = dyn_cast<clang::FullExpr>(&expression)) return Value(*inner->getSubExpr(), out);
  if (const auto* reference = dyn_cast<clang::DeclRefExpr>(&expression)) return Reference(*reference);
  if (const auto* cast = dyn_cast<clang::CastExpr>(&expression)) return Conversion(*cast, out);
  if (const auto* operation = dyn_cast<clang::UnaryOperator>(&expression)) return Prefix(*operation, out);
  if (const auto* operation = dyn_cast<clang::BinaryOperator>(&expression)) return Infix(*operation, out);
  if (const auto* call = dyn_cast<clang::CallExpr>(&expression)) return Called(*call, out);
  if (Expr part = Part(expression, out)) return part;
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(&expression)) {
    const auto arm = [&](bool holds, Block& block) {
      return Value(holds ? *choice->getTrueExpr() : *choice->getFalseExpr(), block);
    };
    const Expr condition = Value(*choice->getCond(), out);
    return Choice(condition.type().is_vector() ? condition : Cast(kBool, condition), TypeOf(expression), arm,
                  out);
  }
  if (const auto* bits = dyn_cast<clang::AsTypeExpr>(&expression)) {
    const Type type = TypeOf(expression).Plain();
    return Call("as_" + nest::Declaration(type), type, {Value(*bits->getSrcExpr(), out)});
  }
  return Aggregate(expression, out);
}

}  // namespace clgauge::source
