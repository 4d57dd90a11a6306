#include "source/instrument/blocks.h"

#include <initializer_list>
#include <map>
#include <utility>

#include "source/frontend/accesses.h"
#include "source/frontend/syntax.h"
#include "source/instrument/arithmetic.h"

namespace clgauge::source {
namespace {

using llvm::dyn_cast;
using llvm::isa;

// Whether what follows the statement may run more or less often than it does.
bool Jumps(const clang::Stmt& statement) {
  bool jumps = false;
  Walk(statement, [&](const clang::Stmt& node) {
    jumps |= isa<clang::ReturnStmt, clang::BreakStmt, clang::ContinueStmt, clang::GotoStmt, clang::LabelStmt,
                 clang::SwitchCase>(node);
  });
  return jumps;
}

class BodyInstrumenter {
 public:
  BodyInstrumenter(const Instrumenting& shared, const clang::FunctionDecl& function)
      : shared_(shared), unit_(shared.unit), editor_(shared.editor), function_(function), origins_(function) {
    for (const Access& access : AccessesIn(unit_, *function.getBody()))
      accesses_.emplace(access.node, access);
  }

  std::string Run() {
    Position at;
    std::string opening = OpenBlock(at) + ';';
    Statement(*function_.getBody(), at);
    return opening;
  }

 private:
  // Moves to a new block, and returns the expression that counts it.
  std::string OpenBlock(Position& at) {
    at.block = shared_.result.blocks.size();
    shared_.result.blocks.emplace_back();
    return fmt::format("clg_enter(clg, {}, {})", at.block, at.Pass());
  }

  LineWork& WorkAt(clang::SourceLocation location, const Position& at) {
    return shared_.result.blocks[at.block].lines[unit_.LineOf(location)];
  }

  // A new pass below the current one, for a loop or a call.
  std::string Descend(const clang::Stmt& node, const Position& at) const {
    return fmt::format("clg_descend({}, {})", at.Pass(), unit_.TokenAt(node.getBeginLoc()));
  }

  void Statement(const clang::Stmt& statement, Position at) {
    if (const auto* compound = dyn_cast<clang::CompoundStmt>(&statement)) {
      Sequence(*compound, at);
    } else if (const auto* attributed = dyn_cast<clang::AttributedStmt>(&statement)) {
      // A hint to unroll would stand before the braces that a loop gets.
      const clang::Stmt& inner = *attributed->getSubStmt();
      Span hint = unit_.SpanOf(statement);
      hint.end = unit_.SpanOf(inner).begin;
      editor_.Replace(hint, "");
      Statement(inner, at);
    } else if (const auto* choice = dyn_cast<clang::IfStmt>(&statement)) {
      WorkAt(statement.getBeginLoc(), at);
      Expression(*choice->getCond(), at);
      Branch(choice->getThen(), at);
      Branch(choice->getElse(), at);
    } else if (const auto* for_loop = dyn_cast<clang::ForStmt>(&statement)) {
      if (for_loop->getInit() != nullptr) Statement(*for_loop->getInit(), at);
      Loop(statement, {for_loop->getCond(), for_loop->getInc()}, *for_loop->getBody(), at);
    } else if (const auto* while_loop = dyn_cast<clang::WhileStmt>(&statement)) {
      Loop(statement, {while_loop->getCond()}, *while_loop->getBody(), at);
    } else if (const auto* do_loop = dyn_cast<clang::DoStmt>(&statement)) {
      Loop(statement, {do_loop->getCond()}, *do_loop->getBody(), at);
    } else if (const auto* label = dyn_cast<clang::LabelStmt>(&statement)) {
      Branch(label->getSubStmt(), at);
    } else if (const auto* option = dyn_cast<clang::SwitchCase>(&statement)) {
      Branch(option->getSubStmt(), at);
    } else {
      Simple(statement, at);
    }
  }

  void Sequence(const clang::CompoundStmt& compound, Position at) {
    bool needs_block = false;
    for (const clang::Stmt* statement : compound.body()) {
      if (needs_block) editor_.InsertBefore(unit_.StatementSpan(*statement), OpenBlock(at) + "; ");
      Statement(*statement, at);
      needs_block = Jumps(*statement);
    }
  }

  void Branch(const clang::Stmt* body, Position at, const std::string& first = "") {
    if (body == nullptr) return;
    editor_.Wrap(unit_.StatementSpan(*body), fmt::format("{{ {}{}; ", first, OpenBlock(at)), " }");
    Statement(*body, at);
  }

  void Loop(const clang::Stmt& loop, std::initializer_list<const clang::Expr*> controls,
            const clang::Stmt& body, const Position& at) {
    const Position inside{at.block, at.loops + 1};
    editor_.Wrap(unit_.StatementSpan(loop),
                 fmt::format("{{ uint {} = {}; ", inside.Pass(), Descend(loop, at)), " }");
    for (const clang::Expr* control : controls) {
      if (control != nullptr) Conditional(*control, inside);
    }
    Branch(&body, inside, fmt::format("++{}; ", inside.Pass()));
  }

  void Simple(const clang::Stmt& statement, const Position& at) {
    if (isa<clang::ReturnStmt>(statement) && &function_ == &shared_.kernel) {
      editor_.Wrap(unit_.StatementSpan(statement), "{ ", " clg_end(clg); return; }");
      editor_.Replace(unit_.SpanOf(statement.getBeginLoc()), "");
    }
    if (isa<clang::AsmStmt>(statement))
      shared_.result.left_out.push_back({"inline assembly", unit_.LineOf(statement)});
    if (!isa<clang::NullStmt, clang::DeclStmt>(statement) || !statement.children().empty()) {
      WorkAt(statement.getBeginLoc(), at);
    }
    if (const auto* expression = dyn_cast<clang::Expr>(&statement)) {
      Expression(*expression, at);
    } else {
      Children(statement, at);
    }
  }

  void Children(const clang::Stmt& parent, const Position& at) {
    for (const clang::Stmt* child : parent.children()) {
      if (const auto* expression = llvm::dyn_cast_or_null<clang::Expr>(child)) {
        Expression(*expression, at);
      } else if (child != nullptr) {
        Statement(*child, at);
      }
    }
  }

  // An expression that may run more or less often than what is around it.
  void Conditional(const clang::Expr& expression, Position at) {
    const bool is_variable =
        VariableOf(expression) != nullptr && !accesses_.contains(expression.IgnoreParenImpCasts());
    if (!is_variable && !unit_.IsConstant(expression)) {
      editor_.Wrap(expression, '(' + OpenBlock(at) + ", ", ")");
      WorkAt(expression.getBeginLoc(), at);
    }
    Expression(expression, at);
  }

  void Expression(const clang::Expr& expression, const Position& at) {
    if (isa<clang::UnaryExprOrTypeTraitExpr>(expression) ||
        (expression.isPRValue() && unit_.IsConstant(expression))) {
      // Nothing here runs, but a call, as in `0 && f()`, must still compile.
      for (const auto* call : FindAll<clang::CallExpr>(expression)) PassState(*call, at);
      return;
    }
    Count(expression, at);
    if (const auto* call = dyn_cast<clang::CallExpr>(&expression)) PassState(*call, at);
    // On vectors, these operators evaluate all of their operands.
    const auto* choice = dyn_cast<clang::ConditionalOperator>(&expression);
    const auto* logic = dyn_cast<clang::BinaryOperator>(&expression);
    if (choice != nullptr && !choice->getCond()->getType()->isVectorType()) {
      Expression(*choice->getCond(), at);
      Conditional(*choice->getTrueExpr(), at);
      Conditional(*choice->getFalseExpr(), at);
    } else if (logic != nullptr && logic->isLogicalOp() && !logic->getType()->isVectorType()) {
      Expression(*logic->getLHS(), at);
      Conditional(*logic->getRHS(), at);
    } else {
      Children(expression, at);
    }
  }

  void Count(const clang::Expr& expression, const Position& at) {
    const auto [first, last] = accesses_.equal_range(&expression);
    for (auto access = first; access != last; ++access) {
      WorkAt(expression.getBeginLoc(), at);
      shared_.sites.Add(access->second, origins_.Only(access->second), at);
    }
    const Arithmetic arithmetic = ArithmeticOf(unit_, expression);
    if (arithmetic.flops() + arithmetic.integer > 0)
      WorkAt(expression.getExprLoc(), at).arithmetic.Add(arithmetic);
    if (const std::string name = BuiltInOf(expression); !name.empty())
      ++WorkAt(expression.getExprLoc(), at).built_ins[name];
  }

  void PassState(const clang::CallExpr& call, const Position& at) {
    if (HelperOf(call) == nullptr) return;
    std::string arguments = "clg, " + Descend(call, at);
    for (const clang::ParmVarDecl* parameter : HelperOf(call)->parameters()) {
      if (!IsHandle(parameter->getType())) continue;
      const clang::Expr& argument = *call.getArg(parameter->getFunctionScopeIndex());
      arguments +=
          ", " + (parameter->getType()->isSamplerT() ? shared_.objects.IsNormalized(argument)
                                                     : shared_.objects.NumberOf(origins_.Only(argument)));
    }
    editor_.AppendArguments(call, arguments);
  }

  const Instrumenting& shared_;
  const Unit& unit_;
  Editor& editor_;
  const clang::FunctionDecl& function_;
  Origins origins_;
  std::multimap<const clang::Expr*, Access> accesses_;
};

}  // namespace

std::string InstrumentBody(const Instrumenting& shared, const clang::FunctionDecl& function) {
  return BodyInstrumenter(shared, function).Run();
}

}  // namespace clgauge::source
