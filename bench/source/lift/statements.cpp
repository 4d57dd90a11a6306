#include <algorithm>
#include <utility>

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>

#include "source/frontend/syntax.h"
#include "source/lift/lifter.h"
#include "source/lift/spelling.h"
#include "source/nest/effects.h"
#include "source/nest/normalise.h"

namespace clgauge::source {

using llvm::dyn_cast;
using llvm::isa;
using namespace nest;  // NOLINT(google-build-using-namespace): this folder does nothing but build nests

namespace {

constexpr std::size_t kMostStatements = 5000;
constexpr std::size_t kDeepestCall = 32;

// Such a pointer takes the address space of its value.
bool IsGeneric(clang::QualType type) {
  return type->isPointerType() && type->getPointeeType().getAddressSpace() == clang::LangAS::opencl_generic;
}

int UnrollHintOf(const Unit& unit, const clang::AttributedStmt& statement) {
  for (const clang::Attr* attribute : statement.getAttrs()) {
    if (const auto* hint = dyn_cast<clang::OpenCLUnrollHintAttr>(attribute)) {
      return hint->getUnrollHint() == 0 ? kUnrollAll : static_cast<int>(hint->getUnrollHint());
    }
    const auto* hint = dyn_cast<clang::LoopHintAttr>(attribute);
    if (hint == nullptr) continue;
    if (hint->getOption() == clang::LoopHintAttr::UnrollCount) {
      return static_cast<int>(unit.ConstantOf(*hint->getValue()).value_or(0));
    }
    if (hint->getOption() == clang::LoopHintAttr::Unroll) {
      return hint->getState() == clang::LoopHintAttr::Disable ? 1 : kUnrollAll;
    }
  }
  return 0;
}

}  // namespace

Lifter::Lifter(const Unit& unit, const clang::FunctionDecl& kernel, Inlining inlining)
    : unit_(unit),
      function_(kernel),
      inlining_(inlining),
      keeps_macros_(DirectivesIn(unit, kernel).empty()) {}

nest::Kernel Lifter::Run() && {
  kernel_.name = function_.getNameAsString();
  kernel_.has_doubles = unit_.device().has_fp64 && unit_.context().getLangOpts().OpenCLVersion >= 120;
  kernel_.reserved = ReservedNames(unit_);
  if (const auto* size = function_.getAttr<clang::ReqdWorkGroupSizeAttr>()) {
    kernel_.required_local = {size->getXDim(), size->getYDim(), size->getZDim()};
  }
  Block body;
  for (const clang::ParmVarDecl* parameter : function_.parameters()) {
    const Expr given = Variable(parameter->getNameAsString(), LiftType(unit_, parameter->getType()));
    kernel_.parameters.push_back(given);
    // So a parameter always has the value that the host gave it.
    variables_[parameter] =
        IsModified(*parameter, *function_.getBody()) ? Declare(body, given->text, given) : given;
  }
  exits_.of_return = ++labels_;
  Append(body, WithoutJumps(Lifted(function_.getBody()), exits_.of_return));
  kernel_.body = Normalised(std::move(body));
  while (!kernel_.body.empty() && kernel_.body.back().Is(Kind::kBarrier)) kernel_.body.pop_back();
  return std::move(kernel_);
}

Block Lifter::Lifted(const clang::Stmt* statement) {
  Block out;
  if (statement == nullptr) return out;
  if (++statements_ > kMostStatements) throw Decline("it has over {} statements", kMostStatements);
  Statement(*statement, out);
  if (isa<clang::CompoundStmt, clang::AttributedStmt>(statement) || out.empty()) return out;
  const Line line = unit_.LineOf(*statement);
  const auto place = [&](Stmt one) -> Block {
    if (one.line.number == 0) one.line = line;
    return {std::move(one)};
  };
  out = Rewrite(std::move(out), place);
  if (std::string comment = CommentOf(unit_, *statement); !comment.empty())
    out[0].comment = std::move(comment);
  return out;
}

void Lifter::Statement(const clang::Stmt& statement, Block& out) {
  if (const auto* expression = dyn_cast<clang::Expr>(&statement)) {
    Discard(*expression, out);
  } else if (isa<clang::CompoundStmt, clang::NullStmt>(statement)) {
    for (const clang::Stmt* part : statement.children()) Append(out, Lifted(part));
  } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(&statement)) {
    for (const clang::Decl* declaration : declarations->decls()) Declaration(*declaration, out);
  } else if (const auto* branch = dyn_cast<clang::IfStmt>(&statement)) {
    const Expr condition = Condition(*branch->getCond(), out);
    Block taken = Lifted(branch->getThen());
    out.push_back(If(condition, std::move(taken), Lifted(branch->getElse())));
  } else if (const auto* counted = dyn_cast<clang::ForStmt>(&statement)) {
    if (counted->getInit() != nullptr) Statement(*counted->getInit(), out);
    Loop(counted->getCond(), *counted->getBody(), counted->getInc(), true, out);
  } else if (const auto* loop = dyn_cast<clang::WhileStmt>(&statement)) {
    Loop(loop->getCond(), *loop->getBody(), nullptr, true, out);
  } else if (const auto* repeated = dyn_cast<clang::DoStmt>(&statement)) {
    Loop(repeated->getCond(), *repeated->getBody(), nullptr, false, out);
  } else if (const auto* hinted = dyn_cast<clang::AttributedStmt>(&statement)) {
    Append(out, Lifted(hinted->getSubStmt()));
    if (!out.empty() && out.back().Is(Kind::kLoop)) out.back().unroll = UnrollHintOf(unit_, *hinted);
  } else if (const auto* choice = dyn_cast<clang::SwitchStmt>(&statement)) {
    Switch(*choice, out);
  } else {
    Exit(statement, out);
  }
}

void Lifter::Exit(const clang::Stmt& statement, Block& out) {
  if (const auto* exit = dyn_cast<clang::ReturnStmt>(&statement)) {
    const Expr value = exit->getRetValue() == nullptr ? Expr() : Value(*exit->getRetValue(), out);
    if (exits_.result && value) out.push_back(Assign(exits_.result, value));
    out.push_back(Jump(exits_.of_return));
  } else if (isa<clang::ContinueStmt>(statement)) {
    out.push_back(Jump(exits_.of_continue));
  } else if (isa<clang::BreakStmt>(statement)) {
    out.push_back(exits_.of_break == 0 ? Break() : Jump(exits_.of_break));
  } else {
    throw Decline("line {} has a goto, a label or assembly", unit_.LineOf(statement).number);
  }
}

void Lifter::Declaration(const clang::Decl& declaration, Block& out) {
  const auto* declared = dyn_cast<clang::VarDecl>(&declaration);
  if (declared == nullptr) return;  // types are written out where they are used
  if (IsGeneric(declared->getType()) && declared->hasInit() &&
      !IsModified(*declared,
                  *llvm::cast<clang::FunctionDecl>(declared->getParentFunctionOrMethod())->getBody())) {
    variables_[declared] = Declare(out, declared->getNameAsString(), Value(*declared->getInit(), out));
    return;
  }
  Type type = LiftType(unit_, declared->getType());
  type.alignment = declared->getMaxAlignment() / 8;
  const bool is_static = type.space != Space::kPrivate;
  if (type.is_number() && !is_static) type.is_const = false;
  const Expr variable = variables_[declared] = Variable(declared->getNameAsString(), type);
  const Expr value = declared->hasInit() ? Value(*declared->getInit(), out) : Expr();
  if (value && Mentions(value, variable)) throw Decline("{} starts from itself", variable->text);
  const bool is_sampler = type.kind == Type::Kind::kOpaque && value.Is(Op::kLiteral);
  (is_static || is_sampler ? kernel_.statics : out).push_back(Let(variable, value));
}

void Lifter::Loop(const clang::Expr* condition, const clang::Stmt& body, const clang::Expr* step,
                  bool tests_first, Block& out) {
  Block test;
  const Expr holds = condition == nullptr ? Truth(true) : Condition(*condition, test);
  const Exits outer = exits_;
  exits_.of_break = 0;
  exits_.of_continue = ++labels_;
  Block pass = WithoutJumps(Lifted(&body), exits_.of_continue);
  exits_ = outer;
  if (step != nullptr) Discard(*step, pass);
  if (test.empty() && tests_first) return out.push_back(While(holds, std::move(pass)));
  if (test.empty() && ConstantOf(holds) == 0 && !BreaksOut(pass)) return Append(out, std::move(pass));
  test.push_back(If(Not(holds), {Break()}));
  pass.insert(tests_first ? pass.begin() : pass.end(), test.begin(), test.end());
  out.push_back(While(Truth(true), std::move(pass)));
}

// A chain of branches, where each has its own copy of what it falls through to.
void Lifter::Switch(const clang::SwitchStmt& choice, Block& out) {
  const Expr chosen = Declare(out, "choice", Value(*choice.getCond(), out));
  std::vector<const clang::Stmt*> statements;
  std::vector<std::pair<Expr, std::size_t>>
      arms;  // a condition, or null for the default; and where it starts
  for (const clang::Stmt* part : choice.getBody()->children()) {
    for (const clang::SwitchCase* label; (label = dyn_cast<clang::SwitchCase>(part)) != nullptr;) {
      const auto* one = dyn_cast<clang::CaseStmt>(label);
      if (one != nullptr && one->caseStmtIsGNURange()) throw Decline("its switch has a range");
      arms.emplace_back(one == nullptr ? Expr() : Equal(chosen, Value(*one->getLHS(), out)),
                        statements.size());
      part = label->getSubStmt();
    }
    if (isa<clang::DeclStmt>(part)) throw Decline("its switch declares a variable for all cases");
    statements.push_back(part);
  }
  if (!isa<clang::CompoundStmt>(choice.getBody())) throw Decline("its switch has no block");
  std::ranges::stable_partition(arms, [](const auto& arm) { return !arm.first; });
  const Exits outer = exits_;
  exits_.of_break = ++labels_;
  Block chain;
  for (const auto& [condition, first] : arms) {
    Block arm;
    for (std::size_t at = first; at < statements.size() && (arm.empty() || !arm.back().Is(Kind::kJump));
         ++at) {
      Append(arm, Lifted(statements[at]));
    }
    arm = WithoutJumps(std::move(arm), exits_.of_break);
    chain = condition ? Block{If(condition, std::move(arm), std::move(chain))} : std::move(arm);
  }
  exits_ = outer;
  Append(out, std::move(chain));
}

Expr Lifter::Inline(const clang::FunctionDecl& helper, const std::vector<Expr>& arguments, Block& out) {
  if (exits_.calls == kDeepestCall || arguments.size() != helper.getNumParams()) {
    throw Decline("it calls {} in a way that OpenCL does not allow", helper.getNameAsString());
  }
  const bool may_change_variables = std::ranges::any_of(arguments, [](const Expr& argument) {
    return argument.type().is_pointer() && argument.type().element->space == Space::kPrivate;
  });
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const clang::ParmVarDecl& parameter = *helper.getParamDecl(static_cast<unsigned>(index));
    const clang::QualType wanted = parameter.getType();
    const Expr argument =
        IsGeneric(wanted) ? arguments[index] : Cast(LiftType(unit_, wanted), arguments[index]);
    const auto is_fixed = [](const Expr& part) { return ConstantOf(part).has_value(); };
    const bool is_simple =
        is_fixed(argument) || argument.type().kind == Type::Kind::kOpaque ||
        (argument.Is(Op::kAddress) && std::ranges::all_of(AddressPartsOf(argument[0]), is_fixed)) ||
        (argument.Is(Op::kVariable) && !IsMemory(argument) &&
         (!may_change_variables || std::ranges::count(kernel_.parameters, argument) > 0));
    variables_[&parameter] = is_simple && !IsModified(parameter, *helper.getBody())
                                 ? argument
                                 : Declare(out, parameter.getNameAsString(), argument);
  }
  const Type type = LiftType(unit_, helper.getReturnType()).Plain();
  Expr result = type == kVoid ? Expr() : Variable(helper.getNameAsString() + "_result", type);
  if (result) out.push_back(Let(result));
  const Exits outer =
      std::exchange(exits_, {.result = result, .of_return = ++labels_, .calls = exits_.calls + 1});
  Append(out, WithoutJumps(Lifted(helper.getBody()), exits_.of_return));
  exits_ = outer;
  return result;
}

}  // namespace clgauge::source
