#pragma once

#include <bitset>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "source/frontend/registry.h"

// How several work-items can go through a kernel together. What is the same for all of them runs once, loops
// included; each other statement runs for one work-item after the other.
namespace clgauge::source {

inline constexpr std::size_t kMergedDimensions = 2;

// Those along which a value differs between the merged work-items.
using Dimensions = std::bitset<kMergedDimensions>;

using Statements = std::vector<const clang::Stmt*>;

struct Piece {
  enum class Kind {
    kDeclaration,
    kRepeated,  // statements that run once for each work-item
    // An `if` that mostly goes one way. Its statements are repeated only where the work-items disagree, and
    // further pieces cover the usual way. For `if (...) return;` they run to the kernel's end.
    kGuard,
    kDecidedGuard,  // an `if` that the launches show to go one way for all
  };

  Kind kind = Kind::kRepeated;
  Statements statements;
};

class Lockstep {
 public:
  // Declines if the kernel cannot be taken apart.
  Lockstep(const Rewriting& rewriting, Dimensions merged);

  const std::vector<Piece>& pieces() const { return pieces_; }
  const Statements& shared_loops() const { return shared_loops_; }

  Dimensions VariesIn(const clang::VarDecl& variable) const;
  Dimensions VariesIn(const Statements& statements) const;

  // The merged dimension whose id this asks for.
  std::optional<std::size_t> IdAskedBy(const clang::Stmt& node) const;

  // The merged dimension whose id a variable holds, for all of its life. One number then serves all
  // work-items, and the compiler sees that their accesses are neighbours.
  std::optional<std::size_t> IdHeldBy(const clang::VarDecl& variable) const;

 private:
  void SplitKernel();
  void Split(const clang::Stmt& statement);
  void SplitBranch(const clang::IfStmt& branch);
  bool IsShared(const clang::Stmt& loop) const;
  bool Spread(const Piece& piece);
  // The variables that do nothing but count the statement's loops.
  std::set<const clang::VarDecl*> PureCounters(const clang::Stmt& statement) const;
  bool Widen(const clang::VarDecl& variable, Dimensions dimensions);

  const Rewriting& rewriting_;
  const Unit& unit_;
  const clang::CompoundStmt& body_;
  Dimensions merged_;
  std::map<const clang::Stmt*, std::size_t> id_queries_;
  std::map<const clang::VarDecl*, Dimensions> variables_;
  std::vector<Piece> pieces_;
  Statements shared_loops_;
};

}  // namespace clgauge::source
