#include "source/rewrites/lockstep.h"

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>

#include "source/frontend/syntax.h"
#include "source/rewrites/effects.h"
#include "source/rewrites/known_values.h"
#include "source/rewrites/launches.h"
#include "source/rewrites/loops.h"

namespace clgauge::source {

using llvm::dyn_cast;

namespace {

// A work-item would wait for ever for a lock that one of those before it has taken. A loop that retries an
// update exchanges the value that it has read, and a lock a constant.
void RequireNoLock(const Rewriting& rewriting) {
  for (const auto* call : FindAllReachable<clang::CallExpr>(rewriting.kernel)) {
    const std::string name = BuiltInOf(*call);
    if (name.starts_with("atom") && name.ends_with("xchg") && rewriting.unit.IsConstant(*call->getArg(1)) &&
        !IsDiscarded(rewriting.unit, *call)) {
      throw Decline("it may take a lock with {}", name);
    }
  }
}

}  // namespace

Lockstep::Lockstep(const Rewriting& rewriting, Dimensions merged)
    : rewriting_(rewriting),
      unit_(rewriting.unit),
      body_(*llvm::cast<clang::CompoundStmt>(rewriting.kernel.getBody())),
      merged_(merged) {
  RequireIndependentWorkItems(rewriting);
  RequireNoPrivatePointers(unit_, body_);
  RequireNoLock(rewriting);
  Walk(body_, [&](const clang::Stmt& node) {
    if (llvm::isa<clang::GotoStmt, clang::StmtExpr>(node))
      throw Decline("it has a goto or a statement as a value");
    const auto* exit = dyn_cast<clang::ReturnStmt>(&node);
    if (exit == nullptr) return;
    if (LoopAround(unit_, node) != nullptr) throw Decline("it returns from inside a loop");
    if (exit->getRetValue() != nullptr) throw Decline("it returns the value of a call");
  });
  for (std::size_t d = 0; d < kMergedDimensions; ++d) {
    if (!merged[d]) continue;
    for (const clang::CallExpr* call : QueriesOf(rewriting, "get_global_id", d)) id_queries_[call] = d;
  }
  // A variable that is found to vary can make a loop or a branch vary, and with that more variables.
  for (bool widened = true; widened;) {
    SplitKernel();
    widened = false;
    for (const Piece& piece : pieces_) widened = Spread(piece) || widened;
  }
}

Dimensions Lockstep::VariesIn(const clang::VarDecl& variable) const {
  const auto found = variables_.find(&variable);
  return found == variables_.end() ? Dimensions() : found->second;
}

Dimensions Lockstep::VariesIn(const Statements& statements) const {
  Dimensions dimensions;
  for (const clang::Stmt* statement : statements) {
    if (ChangesMemory(*statement) || HasReturnOrGoto(*statement)) return merged_;
    Walk(*statement, [&](const clang::Stmt& node) {
      if (const std::optional<std::size_t> dimension = IdAskedBy(node)) dimensions.set(*dimension);
      const auto* use = dyn_cast<clang::DeclRefExpr>(&node);
      if (use != nullptr && VariableOf(*use) != nullptr) dimensions |= VariesIn(*VariableOf(*use));
    });
  }
  return dimensions;
}

std::optional<std::size_t> Lockstep::IdAskedBy(const clang::Stmt& node) const {
  const auto found = id_queries_.find(&node);
  return found == id_queries_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::size_t> Lockstep::IdHeldBy(const clang::VarDecl& variable) const {
  const auto is_wide = [&](clang::QualType type) {
    return type->isIntegerType() && unit_.BytesOf(type) >= sizeof(std::int32_t);
  };
  const clang::Expr* start = variable.getInit();
  if (start == nullptr || IsModified(variable, body_)) return std::nullopt;
  for (; is_wide(start->getType()); start = llvm::cast<clang::CastExpr>(start)->getSubExpr()) {
    start = start->IgnoreParens();
    if (!llvm::isa<clang::CastExpr>(start)) return IdAskedBy(*start);
  }
  return std::nullopt;
}

void Lockstep::SplitKernel() {
  pieces_.clear();
  shared_loops_.clear();
  for (const auto* next = body_.body_begin(); next != body_.body_end(); ++next) {
    const clang::Stmt& statement = **next;
    const clang::Expr* exit = ExitConditionOf(statement);
    if (!HasReturnOrGoto(statement)) {
      Split(statement);
    } else if (exit == nullptr || HasEffects(*exit)) {
      pieces_.push_back({Piece::Kind::kRepeated, {next, body_.body_end()}});
      return;
    } else if (VariesIn({exit}).none()) {
      continue;
    } else if (TruthOf(rewriting_, *exit)) {
      pieces_.push_back({Piece::Kind::kDecidedGuard, {&statement}});
    } else {
      pieces_.push_back({Piece::Kind::kGuard, {next, body_.body_end()}});
    }
  }
}

void Lockstep::Split(const clang::Stmt& statement) {
  if (llvm::isa<clang::CompoundStmt>(statement)) {
    for (const clang::Stmt* child : statement.children()) Split(*child);
  } else if (llvm::isa<clang::DeclStmt>(statement)) {
    pieces_.push_back({Piece::Kind::kDeclaration, {&statement}});
  } else if (const auto* branch = dyn_cast<clang::IfStmt>(&statement)) {
    SplitBranch(*branch);
  } else {
    const auto* hinted = dyn_cast<clang::AttributedStmt>(&statement);
    const clang::Stmt& loop = hinted != nullptr ? *hinted->getSubStmt() : statement;
    if (IsShared(loop)) {
      shared_loops_.push_back(&loop);
      Split(*LoopBodyOf(loop));
    } else {
      pieces_.push_back({Piece::Kind::kRepeated, {&statement}});
    }
  }
}

void Lockstep::SplitBranch(const clang::IfStmt& branch) {
  const clang::Expr& condition = *branch.getCond();
  const bool varies = VariesIn({&condition}).any();
  if (!varies || TruthOf(rewriting_, condition)) {
    if (varies) pieces_.push_back({Piece::Kind::kDecidedGuard, {&branch}});
    Split(*branch.getThen());
    if (branch.getElse() != nullptr) Split(*branch.getElse());
    return;
  }
  // Only a test of the ids is likely to go the same way for neighbours.
  const bool is_guard = !HasEffects(condition) && !ReadsMemory(condition) &&
                        LoopAround(unit_, branch) == nullptr &&
                        (&branch == body_.body_back() || !LoopsIn(*branch.getThen()).empty());
  pieces_.push_back({is_guard ? Piece::Kind::kGuard : Piece::Kind::kRepeated, {&branch}});
  if (is_guard) Split(*branch.getThen());
}

bool Lockstep::IsShared(const clang::Stmt& loop) const {
  if (LoopBodyOf(loop) == nullptr || HasBreak(unit_, loop) || HasContinue(unit_, loop)) return false;
  Statements head;
  for (const clang::Stmt* part : loop.children()) {
    if (part != nullptr && part != LoopBodyOf(loop)) head.push_back(part);
  }
  const auto declares_varying = [&](const clang::Stmt* part) {
    return std::ranges::any_of(DeclaredIn(*part),
                               [&](const auto* variable) { return VariesIn(*variable).any(); });
  };
  return VariesIn(head).none() && std::ranges::none_of(head, declares_varying);
}

std::set<const clang::VarDecl*> Lockstep::PureCounters(const clang::Stmt& statement) const {
  std::set<const clang::VarDecl*> counters;
  for (const clang::Stmt* loop : LoopsIn(statement)) {
    const std::optional<CountedLoop> counted = AsCounted(*loop);
    if (counted && OnlyCounts(unit_, *counted->counter, body_)) counters.insert(counted->counter);
  }
  return counters;
}

bool Lockstep::Spread(const Piece& piece) {
  if (piece.kind == Piece::Kind::kDecidedGuard) return false;
  bool widened = false;
  std::set<const clang::VarDecl*> own;  // each work-item starts these afresh
  for (const clang::Stmt* statement : piece.statements) {
    for (const clang::VarDecl* variable : DeclaredIn(*statement)) {
      if (piece.kind != Piece::Kind::kDeclaration) {
        own.insert(variable);
      } else if (variable->hasInit()) {
        // Any other variable that it changes must then vary as it does.
        const bool is_plain = !HasEffects(*variable->getInit());
        widened = Widen(*variable, is_plain ? VariesIn({variable->getInit()}) : merged_) || widened;
      }
    }
    own.merge(PureCounters(*statement));
  }
  const Dimensions dimensions =
      piece.kind == Piece::Kind::kDeclaration ? merged_ : VariesIn(piece.statements);
  for (const clang::Stmt* statement : piece.statements) {
    Walk(*statement, [&](const clang::Stmt& node) {
      const clang::Expr* place = WrittenBy(node);
      const clang::VarDecl* changed = place != nullptr ? OwnerOf(*place) : AddressedBy(unit_, node);
      if (changed == nullptr || own.contains(changed) || (place == nullptr && !ChangesMemory(*statement)))
        return;
      widened = Widen(*changed, dimensions) || widened;
    });
  }
  return widened;
}

bool Lockstep::Widen(const clang::VarDecl& variable, Dimensions dimensions) {
  const Dimensions before = variables_[&variable];
  return (variables_[&variable] |= dimensions) != before;
}

}  // namespace clgauge::source
