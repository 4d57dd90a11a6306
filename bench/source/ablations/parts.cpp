#include "source/ablations/parts.h"

#include <algorithm>

#include <clang/AST/Stmt.h>
#include <fmt/format.h>

#include "source/edits/syntax.h"
#include "source/frontend/syntax.h"

namespace clgauge::source {
namespace {

using llvm::dyn_cast;

constexpr std::string_view kLinearIds = R"(
uint clgauge_item(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}
uint clgauge_group(void) {
  return (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
}
uint clgauge_group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }
uint clgauge_id(void) { return clgauge_group() * clgauge_group_size() + clgauge_item(); }
uint clgauge_items(void) { return get_global_size(0) * get_global_size(1) * get_global_size(2); }
)";

// The lanes of a vector have no address, so the vector stands for them.
const clang::Expr& Addressable(const clang::Expr& lvalue) {
  const clang::Expr* bare = lvalue.IgnoreParens();
  const clang::Expr* base = nullptr;
  if (const auto* lanes = dyn_cast<clang::ExtVectorElementExpr>(bare)) base = lanes->getBase();
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(bare)) base = element->getBase();
  return base != nullptr && base->getType()->isVectorType() ? Addressable(*base) : *bare;
}

// The `.w` of `a[i].w`, which can move on its own as a scalar would. Else null.
const clang::ExtVectorElementExpr* LanesOf(const Access& access) {
  if (access.form != Access::Form::kLvalue) return nullptr;
  const auto* lanes = dyn_cast<clang::ExtVectorElementExpr>(access.node->IgnoreParens());
  return lanes != nullptr && &Addressable(*lanes) == lanes->getBase()->IgnoreParens() ? lanes : nullptr;
}

clang::QualType MovedType(const Access& access) {
  if (access.form != Access::Form::kLvalue) return access.type;
  return LanesOf(access) != nullptr ? access.node->getType() : Addressable(*access.node).getType();
}

bool CanRedirect(const Access& access) {
  if (access.form == Access::Form::kImage || access.form == Access::Form::kCopy) return false;
  if (access.form == Access::Form::kLvalue &&
      llvm::isa<clang::ExtVectorElementExpr>(Addressable(*access.node)))
    return false;  // `p->x` of a vector
  return TypeName(MovedType(access)).has_value();
}

bool Holds(const clang::Stmt& root, const clang::Stmt& node) {
  return std::ranges::count(FindAll<clang::Stmt>(root), &node) > 0;
}

// Whether the loop changes the variable in one place, and there by a step: `i++`, `i += n` or `i = i + n`.
bool IsStepped(const clang::VarDecl& variable, const clang::Stmt& loop) {
  int steps = 0;
  int other_changes = 0;
  for (const auto* unary : FindAll<clang::UnaryOperator>(loop)) {
    if (unary->isIncrementDecrementOp() && VariableOf(*unary->getSubExpr()) == &variable) ++steps;
  }
  const auto* counted = dyn_cast<clang::ForStmt>(&loop);
  for (const auto* binary : FindAll<clang::BinaryOperator>(loop)) {
    if (!binary->isAssignmentOp() || VariableOf(*binary->getLHS()) != &variable) continue;
    if (counted != nullptr && counted->getInit() != nullptr && Holds(*counted->getInit(), *binary)) continue;
    const auto* sum = dyn_cast<clang::BinaryOperator>(binary->getRHS()->IgnoreParenImpCasts());
    const bool is_step =
        binary->isCompoundAssignmentOp() || (sum != nullptr && VariableOf(*sum->getLHS()) == &variable);
    ++(is_step ? steps : other_changes);
  }
  return steps == 1 && other_changes == 0 && !variable.getType()->isFloatingType();
}

bool IsCounted(const clang::Stmt& loop, const clang::Stmt& changed) {
  const clang::Expr* condition = ConditionOf(loop);
  if (condition == nullptr || Holds(*condition, changed)) return false;
  return std::ranges::any_of(FindAll<clang::DeclRefExpr>(*condition), [&](const clang::DeclRefExpr* name) {
    const clang::VarDecl* variable = VariableOf(*name);
    return variable != nullptr && IsStepped(*variable, loop);
  });
}

}  // namespace

const clang::Expr* ConditionOf(const clang::Stmt& loop) {
  if (const auto* counted = dyn_cast<clang::ForStmt>(&loop)) return counted->getCond();
  if (const auto* head_first = dyn_cast<clang::WhileStmt>(&loop)) return head_first->getCond();
  return llvm::cast<clang::DoStmt>(loop).getCond();
}

const clang::Stmt& BodyOf(const clang::Stmt& loop) {
  if (const auto* counted = dyn_cast<clang::ForStmt>(&loop)) return *counted->getBody();
  if (const auto* head_first = dyn_cast<clang::WhileStmt>(&loop)) return *head_first->getBody();
  return *llvm::cast<clang::DoStmt>(loop).getBody();
}

void Define(Rewriting& rewriting, std::string_view definitions) {
  // An ablation can be applied to the result of another.
  const bool has_ids = std::ranges::any_of(
      rewriting.unit.functions(),
      [](const clang::FunctionDecl* function) { return function->getName() == "clgauge_id"; });
  rewriting.editor.InsertBefore({.file = rewriting.unit.program().files.front()},
                                fmt::format("{}{}\n", has_ids ? "" : kLinearIds, definitions));
}

void RunFirst(Rewriting& rewriting, const std::string& statements) {
  rewriting.editor.InsertAfter(rewriting.unit.SpanOf(rewriting.kernel.getBody()->getBeginLoc()), statements);
}

Mention SiteOf(const Unit& unit, const Access& access) {
  return {unit.ExpandedText(access.node->getSourceRange()), unit.LineOf(*access.node)};
}

std::vector<KernelAccess> ChosenAccesses(const Rewriting& rewriting, const ChosenSites& sites) {
  std::vector<KernelAccess> accesses = AccessesOf(rewriting.unit, rewriting.kernel);
  std::erase_if(accesses, [&](const KernelAccess& one) {
    return !sites.contains(SiteOf(rewriting.unit, one.access)) || !CanRedirect(one.access);
  });
  return accesses;
}

std::size_t FootprintOf(const Unit& unit, const Access& access) {
  return access.form == Access::Form::kLvalue ? unit.BytesOf(MovedType(access)) : access.bytes;
}

void Redirect(Rewriting& rewriting, const Access& access, const std::string& function,
              const std::string& arguments) {
  const Unit& unit = rewriting.unit;
  const char* space = KeywordOf(access.space);
  const std::string call = fmt::format("({}{} {}*){}(", access.type.isVolatileQualified() ? "volatile " : "",
                                       space, *TypeName(MovedType(access)), function);
  const std::string as_bytes = fmt::format("({} char*)", space);
  const std::string end = fmt::format("), {})", arguments);
  if (const clang::ExtVectorElementExpr* lanes = LanesOf(access)) {
    const Span vector = unit.SpanOf(*lanes->getBase());
    rewriting.editor.Wrap(vector, "(*" + call + as_bytes + "&(", end + ")");
    rewriting.editor.Replace(Span{vector.file, vector.end, unit.SpanOf(*lanes).end}, "");
  } else if (access.form == Access::Form::kLvalue) {
    rewriting.editor.Wrap(Addressable(*access.node), "(*" + call + as_bytes + "&(", end + ")");
  } else if (access.form == Access::Form::kPointer) {
    rewriting.editor.Wrap(*access.pointer, call + as_bytes + "(", end);
  } else {
    // vload4(i, p) becomes vload4(0, f(16 * (i) + (p))).
    const auto& load = *llvm::cast<clang::CallExpr>(access.node);
    const Span offset = unit.SpanOf(*load.getArg(load.getNumArgs() - 2));
    const Span pointer = unit.SpanOf(*access.pointer);
    rewriting.editor.Wrap(Span{offset.file, offset.begin, pointer.end},
                          fmt::format("0, {}{} * (", call, access.bytes), end);
    rewriting.editor.Replace(Span{offset.file, offset.end, pointer.begin}, ") + " + as_bytes + "(");
  }
}

void RequireCountedLoops(const Unit& unit, const clang::Stmt& node) {
  for (const clang::Stmt* loop = LoopAround(unit, node); loop != nullptr; loop = LoopAround(unit, *loop)) {
    // `do { } while (0)` is a macro's wrapping.
    const bool runs_once = llvm::isa<clang::DoStmt>(loop) && unit.ConstantOf(*ConditionOf(*loop)) == 0;
    if (runs_once || IsCounted(*loop, node)) continue;
    const Line line = unit.LineOf(*loop);
    throw Decline("{}:{}: with other values this loop might never end", line.file, line.number);
  }
}

}  // namespace clgauge::source
