#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "source/frontend/registry.h"

// What a kernel's launches pass it, and how far its source lets them change.
namespace clgauge::source {

// Whether some launch passes these two parameters buffers that overlap.
bool Overlap(const Rewriting& rewriting, const clang::ParmVarDecl& one, const clang::ParmVarDecl& other);

// Adds the conditions that the buffer overlaps no other buffer or image, where either may be written.
void RequireDisjoint(Rewriting& rewriting, const clang::ParmVarDecl& buffer);

// Adds the condition that a scalar has the bits that it has in the request's first launch.
void RequireSameValue(Rewriting& rewriting, const clang::ParmVarDecl& scalar);

// Likewise for the size of the groups.
void RequireSameLocalSize(Rewriting& rewriting);

// Adds the conditions that admit only the request's first launch, and the rule that gives its new sizes.
void ConfineToLaunch(Rewriting& rewriting);

std::vector<const clang::ParmVarDecl*> BufferParameters(const clang::FunctionDecl& kernel);

// The condition of `if (condition) return;`. Null for any other statement.
const clang::Expr* ExitConditionOf(const clang::Stmt& statement);

// The kernel's calls of one work-item function, such as get_global_id, for one dimension. Declines if a
// helper makes such a call, or if the dimension of any is no constant.
std::vector<const clang::CallExpr*> QueriesOf(const Rewriting& rewriting, const std::string& function,
                                              std::size_t dimension);

// The first sign that the result depends on the size of the groups, such as "barrier".
std::optional<std::string> GroupDependenceOf(const clang::FunctionDecl& kernel);

// The kernel's local arrays and the largest of its launches' local arguments.
std::size_t LocalBytesOf(const Rewriting& rewriting);

void RequireNoGroupDependence(const clang::FunctionDecl& kernel);
void RequireNoCallers(const Rewriting& rewriting);  // a kernel can be called as a function

// What a rewrite needs that gives each work-item other work: a kernel that is only launched, without an
// offset, and knows nothing of its group.
void RequireIndependentWorkItems(const Rewriting& rewriting);

}  // namespace clgauge::source
