#pragma once

#include <optional>
#include <vector>

#include "source/frontend/registry.h"

// What a kernel's launches pass it.
namespace clgauge::source {

// Whether some launch passes these two parameters buffers that overlap.
bool Overlap(const Rewriting& rewriting, const clang::ParmVarDecl& one, const clang::ParmVarDecl& other);

// Adds the conditions that the buffer overlaps no other buffer or image, where either may be written.
void RequireDisjoint(Rewriting& rewriting, const clang::ParmVarDecl& buffer);

// Adds the condition that a scalar has the bits that it has in the request's first launch.
void RequireSameValue(Rewriting& rewriting, const clang::ParmVarDecl& scalar);

// The number that all launches pass for a parameter which the kernel never modifies.
std::optional<double> ArgumentOf(const Rewriting& rewriting, const clang::VarDecl& variable);

std::vector<const clang::ParmVarDecl*> BufferParameters(const clang::FunctionDecl& kernel);

void RequireNoCallers(const Rewriting& rewriting);  // a kernel can be called as a function

}  // namespace clgauge::source
