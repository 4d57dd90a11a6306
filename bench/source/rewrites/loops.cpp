#include "source/rewrites/loops.h"

#include <algorithm>
#include <cstdlib>

#include "source/frontend/syntax.h"
#include "source/rewrites/effects.h"

namespace clgauge::source {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;

const clang::Stmt* LoopBodyOf(const clang::Stmt& node) {
  if (const auto* loop = dyn_cast<clang::ForStmt>(&node)) return loop->getBody();
  if (const auto* loop = dyn_cast<clang::WhileStmt>(&node)) return loop->getBody();
  if (const auto* loop = dyn_cast<clang::DoStmt>(&node)) return loop->getBody();
  return nullptr;
}

std::vector<const clang::Stmt*> LoopsIn(const clang::Stmt& root) {
  std::vector<const clang::Stmt*> loops = FindAll<clang::Stmt>(root);
  std::erase_if(loops, [](const clang::Stmt* node) { return LoopBodyOf(*node) == nullptr; });
  return loops;
}

const clang::Stmt* LoopAround(const Unit& unit, const clang::Stmt& node) {
  const clang::Stmt* above = unit.ParentOf(node);
  while (above != nullptr && LoopBodyOf(*above) == nullptr) above = unit.ParentOf(*above);
  return above;
}

const clang::Stmt& WithHints(const Unit& unit, const clang::Stmt& loop) {
  const clang::Stmt* parent = unit.ParentOf(loop);
  return llvm::isa<clang::AttributedStmt>(parent) ? *parent : loop;
}

std::optional<CountedLoop> AsCounted(const clang::Stmt& node) {
  const auto* loop = dyn_cast<clang::ForStmt>(&node);
  if (loop == nullptr || loop->getCond() == nullptr || loop->getInc() == nullptr) return std::nullopt;
  CountedLoop counted{.test = dyn_cast<clang::BinaryOperator>(loop->getCond()->IgnoreParenImpCasts()),
                      .step = loop->getInc()};
  if (const auto* declaration = dyn_cast_or_null<clang::DeclStmt>(loop->getInit())) {
    if (!declaration->isSingleDecl()) return std::nullopt;
    counted.counter = llvm::cast<clang::VarDecl>(declaration->getSingleDecl());
    counted.first = counted.counter->getInit();
  } else if (const auto* start = dyn_cast_or_null<clang::BinaryOperator>(loop->getInit());
             start != nullptr && start->getOpcode() == clang::BO_Assign) {
    counted.counter = VariableOf(*start->getLHS());
    counted.first = start->getRHS();
  }
  if (counted.counter == nullptr || counted.first == nullptr || counted.test == nullptr) return std::nullopt;
  counted.limit = counted.test->getRHS();
  const clang::Expr* stepped = WrittenBy(*counted.step);
  const auto is_plain = [&](const clang::Expr& bound) {
    return !HasEffects(bound) && UsesOf(*counted.counter, bound).empty();
  };
  const bool counts = counted.counter->getType()->isIntegerType() && counted.test->isComparisonOp() &&
                      VariableOf(*counted.test->getLHS()) == counted.counter && stepped != nullptr &&
                      VariableOf(*stepped) == counted.counter && is_plain(*counted.first) &&
                      is_plain(*counted.limit) && !IsModified(*counted.counter, *loop->getBody());
  return counts ? std::optional(counted) : std::nullopt;
}

std::optional<std::int64_t> ConstantRangeOf(const Unit& unit, const clang::Stmt& loop) {
  const std::optional<CountedLoop> counted = AsCounted(loop);
  if (!counted) return std::nullopt;
  const std::optional<std::int64_t> first = unit.ConstantOf(*counted->first);
  const std::optional<std::int64_t> limit = unit.ConstantOf(*counted->limit);
  return first && limit ? std::optional(std::abs(*limit - *first)) : std::nullopt;
}

bool OnlyCounts(const Unit& unit, const clang::VarDecl& variable, const clang::Stmt& body) {
  return std::ranges::all_of(UsesOf(variable, body), [&](const clang::DeclRefExpr* use) {
    int loops = 0;
    for (const clang::Stmt* loop = LoopAround(unit, *use); loop != nullptr; loop = LoopAround(unit, *loop)) {
      const std::optional<CountedLoop> counted = AsCounted(*loop);
      if (counted && counted->counter == &variable) ++loops;
    }
    return loops == 1;
  });
}

bool HasBreak(const Unit& unit, const clang::Stmt& loop) {
  return std::ranges::any_of(FindAll<clang::BreakStmt>(loop), [&](const clang::Stmt* left) {
    while (LoopBodyOf(*left) == nullptr && !llvm::isa<clang::SwitchStmt>(left)) left = unit.ParentOf(*left);
    return left == &loop;
  });
}

bool HasContinue(const Unit& unit, const clang::Stmt& loop) {
  return std::ranges::any_of(FindAll<clang::ContinueStmt>(loop),
                             [&](const clang::Stmt* jump) { return LoopAround(unit, *jump) == &loop; });
}

bool HasReturnOrGoto(const clang::Stmt& root) {
  return std::ranges::any_of(FindAll<clang::Stmt>(root), [](const clang::Stmt* node) {
    return llvm::isa<clang::ReturnStmt, clang::GotoStmt, clang::LabelStmt>(node);
  });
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
