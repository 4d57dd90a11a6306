// Sends each chosen access to a private array to its first element, which stays in the nearest cache. The
// compiler cannot know that, so the indices are still computed and the accesses still made.
#include <string>

#include "source/ablations/parts.h"

namespace clgauge::source {
namespace {

// 0 in every launch of fewer than three dimensions, and in all others that have no offset in the third.
constexpr const char* kHiddenZero = "(int)get_global_offset(2)";

// `a[i]` and `a[i][j]` of `a[i][j].x`.
bool HideIndices(Rewriting& rewriting, const clang::Expr& lvalue) {
  const clang::Expr* bare = lvalue.IgnoreParenImpCasts();
  if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(bare)) {
    return HideIndices(rewriting, *member->getBase());
  }
  if (const auto* lanes = llvm::dyn_cast<clang::ExtVectorElementExpr>(bare)) {
    return HideIndices(rewriting, *lanes->getBase());
  }
  const auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(bare);
  if (element == nullptr) return false;
  const bool varies = !rewriting.unit.IsConstant(*element->getIdx());
  if (varies) rewriting.editor.Wrap(*element->getIdx(), "(", std::string(") & ") + kHiddenZero);
  return HideIndices(rewriting, *element->getBase()) || varies;
}

void Shrink(Rewriting& rewriting, const ShrinkPrivateArray& chosen) {
  bool has_changed = false;
  for (const auto& [access, function, origins] : ChosenAccesses(rewriting, chosen.sites)) {
    if (access.space != Space::kPrivate || access.form != Access::Form::kLvalue) continue;
    RequireCountedLoops(rewriting.unit, *access.node);
    has_changed = HideIndices(rewriting, *access.node) || has_changed;
  }
  if (!has_changed) throw Decline("no index of it varies");
}

const Registration kShrinkPrivateArray(Shrink);

}  // namespace
}  // namespace clgauge::source
