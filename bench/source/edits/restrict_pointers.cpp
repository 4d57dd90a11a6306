// Tells the compiler that buffers do not overlap. It can then keep values in registers and move loads ahead
// of stores.
#include <algorithm>
#include <string>
#include <vector>

#include "source/edits/launches.h"
#include "source/frontend/describe.h"
#include "source/frontend/registry.h"
#include "source/frontend/syntax.h"
#include "source/schedules.h"
#include "support/text.h"

namespace clgauge::source {
namespace {

// Compilers move the accesses of a restrict pointer across barriers and fences, so work-items that talk
// through global memory would miss each other's stores. Some do so at a barrier for local memory alone.
bool MayMeetIn(const Rewriting& rewriting, const clang::ParmVarDecl& buffer) {
  constexpr std::int64_t kLocalFence = 1;  // CLK_LOCAL_MEM_FENCE
  bool has_barrier = false;
  for (const auto* call : FindAllReachable<clang::CallExpr>(rewriting.kernel)) {
    const std::string name = BuiltInOf(*call);
    if (!name.ends_with("barrier") && !name.ends_with("fence")) continue;
    if (call->getNumArgs() == 0 || rewriting.unit.ConstantOf(*call->getArg(0)) != kLocalFence) {
      throw Decline("its work-items meet in global memory, at a {}", name);
    }
    has_barrier = true;
  }
  if (!has_barrier) return false;
  const Parameter use =
      Describe(rewriting.unit, rewriting.kernel).parameters.at(buffer.getFunctionScopeIndex());
  return use.is_read && use.is_written && !use.is_indexed_by_global_id;
}

// C leaves it undefined what happens once one restrict pointer is assigned to another, as in a swap.
void RequireNoReassignment(const Rewriting& rewriting) {
  for (const auto* assignment : FindAll<clang::BinaryOperator>(*rewriting.kernel.getBody())) {
    const clang::VarDecl* target = VariableOf(*assignment->getLHS());
    if (assignment->getOpcode() != clang::BO_Assign || !llvm::isa_and_nonnull<clang::ParmVarDecl>(target))
      continue;
    for (const auto* use : FindAll<clang::DeclRefExpr>(*assignment->getRHS())) {
      if (target->getType()->isPointerType() && use->getType()->isPointerType() && use->getDecl() != target)
        throw Decline("it points {} at another buffer", target->getNameAsString());
    }
  }
}

void Restrict(Rewriting& rewriting, const RestrictPointers& /*parameters*/) {
  RequireNoReassignment(rewriting);
  RequireNoCallers(rewriting);
  const std::vector<const clang::ParmVarDecl*> buffers = BufferParameters(rewriting.kernel);
  std::vector<std::string> names;
  for (const clang::ParmVarDecl* buffer : buffers) {
    const auto overlaps = [&](const clang::ParmVarDecl* other) {
      return Overlap(rewriting, *buffer, *other);
    };
    if (buffer->getType().isRestrictQualified() || buffer->getOriginalType()->isArrayType() ||
        buffer->getName().empty() || MayMeetIn(rewriting, *buffer) ||
        std::ranges::any_of(buffers, overlaps)) {
      continue;
    }
    rewriting.editor.InsertBefore(rewriting.unit.SpanOf(buffer->getLocation()), "restrict ");
    RequireDisjoint(rewriting, *buffer);
    names.push_back(buffer->getNameAsString());
  }
  if (names.empty() || buffers.size() < 2) throw Decline("it has no buffer that could be marked restrict");
  rewriting.result.change.summary = fmt::format("mark {} as restrict", Listed(names));
  rewriting.result.change.line = rewriting.unit.LineOf(rewriting.kernel.getLocation());
}

const Registration kRestrictPointers(Restrict);

}  // namespace
}  // namespace clgauge::source
