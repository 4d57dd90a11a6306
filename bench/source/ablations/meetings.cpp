// Three ways to spare a work-group its waiting. WithoutBarriers drops the barriers. WithoutTrees drops
// the loops that halve or double a gap between barriers. ShortSections ends after one pass each loop that
// only the first work-items run.
#include <algorithm>
#include <set>
#include <vector>

#include "source/ablations/parts.h"
#include "source/edits/syntax.h"
#include "source/frontend/syntax.h"

namespace clgauge::source {
namespace {

bool CallsBarrier(const clang::CallExpr* call) { return BuiltInOf(*call).ends_with("barrier"); }
bool HasBarrier(const clang::Stmt& root) {
  return std::ranges::any_of(FindAll<clang::CallExpr>(root), CallsBarrier);
}

std::vector<const clang::Stmt*> LoopsOf(const clang::FunctionDecl& kernel) {
  std::vector<const clang::Stmt*> loops = FindAllReachable<clang::Stmt>(kernel);
  std::erase_if(loops, [](const clang::Stmt* node) {
    return !llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(node);
  });
  return loops;
}

void DropBarriers(Rewriting& rewriting, const WithoutBarriers& /*parameters*/) {
  bool has_changed = false;
  for (const auto* call : FindAllReachable<clang::CallExpr>(rewriting.kernel)) {
    if (!CallsBarrier(call)) continue;
    RequireCountedLoops(rewriting.unit, *call);
    rewriting.editor.Replace(*call, "(void)0");
    has_changed = true;
  }
  if (!has_changed) throw Decline("it has no barrier");
}

// Whether the loop's condition names a variable that the loop multiplies, divides or shifts.
bool ScalesItsCounter(const clang::Stmt& loop) {
  const clang::Expr* condition = ConditionOf(loop);
  return condition != nullptr &&
         std::ranges::any_of(FindAll<clang::BinaryOperator>(loop), [&](const clang::BinaryOperator* change) {
           const clang::VarDecl* counter = change->isAssignmentOp() ? VariableOf(*change->getLHS()) : nullptr;
           if (counter == nullptr || UsesOf(*counter, *condition).empty()) return false;
           if (change->isCompoundAssignmentOp()) {
             const auto kind = clang::BinaryOperator::getOpForCompoundAssignment(change->getOpcode());
             return clang::BinaryOperator::isMultiplicativeOp(kind) || clang::BinaryOperator::isShiftOp(kind);
           }
           const auto* next = llvm::dyn_cast<clang::BinaryOperator>(change->getRHS()->IgnoreParenImpCasts());
           return next != nullptr && (next->isMultiplicativeOp() || next->isShiftOp()) &&
                  !UsesOf(*counter, *next).empty();
         });
}

void DropTrees(Rewriting& rewriting, const WithoutTrees& /*parameters*/) {
  for (const clang::Stmt* loop : LoopsOf(rewriting.kernel)) {
    if (!HasBarrier(*loop) || !ScalesItsCounter(*loop)) continue;
    RequireCountedLoops(rewriting.unit, *loop);
    rewriting.editor.Wrap(rewriting.unit.StatementSpan(BodyOf(*loop)), "{ break; ", " }");
    rewriting.result.change.line = rewriting.unit.LineOf(*loop);
  }
  if (!rewriting.result.change.line) throw Decline("it has no tree");
}

// Whether the value comes from a work-item's id, and from no memory.
bool IsFromId(const clang::Expr& value) {
  if (!FindAll<clang::ArraySubscriptExpr>(value).empty()) return false;
  const auto asks = [](const clang::CallExpr* call) {
    return BuiltInOf(*call) == "get_local_id" || BuiltInOf(*call) == "get_global_id";
  };
  const auto holds = [&](const clang::DeclRefExpr* name) {
    const clang::VarDecl* variable = VariableOf(*name);
    return variable != nullptr && variable->hasInit() && UsesOf(*variable, *variable->getInit()).empty() &&
           IsFromId(*variable->getInit());
  };
  return std::ranges::any_of(FindAll<clang::CallExpr>(value), asks) ||
         std::ranges::any_of(FindAll<clang::DeclRefExpr>(value), holds);
}

// As `id == 0`, `id < 4` or `!id`.
bool PicksFew(const Unit& unit, const clang::Expr& condition) {
  constexpr std::int64_t kFew = 8;
  const clang::Expr* bare = condition.IgnoreParenImpCasts();
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(bare))
    return unary->getOpcode() == clang::UO_LNot && unary->getSubExpr()->getType()->isIntegerType() &&
           VariableOf(*unary->getSubExpr()) != nullptr && IsFromId(*unary->getSubExpr());
  const auto* test = llvm::dyn_cast<clang::BinaryOperator>(bare);
  if (test == nullptr) return false;
  const clang::Expr& left = *test->getLHS();
  const clang::Expr& right = *test->getRHS();
  if (test->getOpcode() == clang::BO_LAnd) return PicksFew(unit, left) || PicksFew(unit, right);
  if (test->getOpcode() == clang::BO_EQ) return IsFromId(left) != IsFromId(right);
  return test->getOpcode() == clang::BO_LT && IsFromId(left) &&
         unit.ConstantOf(right).value_or(kFew + 1) <= kFew;
}

// Whether a loop or a call stands under an `if` that few work-items pass, with no other loop between.
bool IsRunByFew(const Unit& unit, const clang::Stmt& node) {
  const clang::Stmt* outer = LoopAround(unit, node);
  for (const clang::Stmt* part = &node; unit.ParentOf(*part) != outer; part = unit.ParentOf(*part)) {
    const auto* choice = llvm::dyn_cast<clang::IfStmt>(unit.ParentOf(*part));
    if (choice != nullptr && choice->getThen() == part && PicksFew(unit, *choice->getCond())) return true;
  }
  return false;
}

void ShortenSections(Rewriting& rewriting, const ShortSections& /*parameters*/) {
  const Unit& unit = rewriting.unit;
  std::set<const clang::Stmt*> in_helpers;
  for (const auto* call : FindAllReachable<clang::CallExpr>(rewriting.kernel)) {
    if (HelperOf(*call) == nullptr || !IsRunByFew(unit, *call)) continue;
    for (const clang::Stmt* loop : LoopsOf(*HelperOf(*call))) {
      if (LoopAround(unit, *loop) == nullptr) in_helpers.insert(loop);
    }
  }
  for (const clang::Stmt* loop : LoopsOf(rewriting.kernel)) {
    if (!in_helpers.contains(loop) && !IsRunByFew(unit, *loop)) continue;
    RequireCountedLoops(unit, *loop);
    rewriting.editor.Wrap(unit.StatementSpan(BodyOf(*loop)), "{ ", " break; }");
    if (!rewriting.result.change.line) rewriting.result.change.line = unit.LineOf(*loop);
  }
  if (!rewriting.result.change.line) throw Decline("no loop of it is left to the first work-items");
}

const Registration kWithoutBarriers(DropBarriers);
const Registration kWithoutTrees(DropTrees);
const Registration kShortSections(ShortenSections);

}  // namespace
}  // namespace clgauge::source
