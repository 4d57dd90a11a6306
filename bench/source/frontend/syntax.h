#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>

// Small questions about Clang's syntax tree. Plain walks compile many times faster than its visitors.
namespace clgauge::source {

// Visits a node and all below it, parents first, in the order of the source.
void Walk(const clang::Stmt& root, const std::function<void(const clang::Stmt&)>& visit);

template <typename Node>
std::vector<const Node*> FindAll(const clang::Stmt& root) {
  std::vector<const Node*> found;
  Walk(root, [&](const clang::Stmt& node) {
    if (const auto* match = llvm::dyn_cast<Node>(&node)) found.push_back(match);
  });
  return found;
}

bool IsKernel(const clang::FunctionDecl& function);

// The definition of the user's function that this calls. Null for a built-in.
const clang::FunctionDecl* HelperOf(const clang::CallExpr& call);

// The name of the built-in function that this calls. Empty for anything else.
std::string BuiltInOf(const clang::Stmt& node);

// The function, and then each of the user's functions that it calls, directly or not.
std::vector<const clang::FunctionDecl*> Reachable(const clang::FunctionDecl& function);

// In the function, and in all of those that it reaches.
template <typename Node>
std::vector<const Node*> FindAllReachable(const clang::FunctionDecl& function) {
  std::vector<const Node*> found;
  for (const clang::FunctionDecl* reached : Reachable(function)) {
    const std::vector<const Node*> more = FindAll<Node>(*reached->getBody());
    found.insert(found.end(), more.begin(), more.end());
  }
  return found;
}

// The variable or parameter that this names, through parentheses and implicit casts. Else null.
const clang::VarDecl* VariableOf(const clang::Expr& expression);

std::vector<const clang::VarDecl*> DeclaredIn(const clang::Stmt& root);

const clang::Expr& WholeOf(const clang::Expr& part);  // `s` of `s.corner.x`

// The place that this assigns to or steps. Null for any other node.
const clang::Expr* WrittenBy(const clang::Stmt& node);

// Whether anything under `root` assigns to the variable or a part of it, steps it, or takes its address.
bool IsModified(const clang::VarDecl& variable, const clang::Stmt& root);

// As OpenCL C spells it, without qualifiers: "uint4", "Particle". Nothing for a type that has no name.
std::optional<std::string> TypeName(clang::QualType type);

std::size_t LanesOf(clang::QualType type);       // 1 unless it is a vector
clang::QualType LaneType(clang::QualType type);  // itself unless it is a vector

}  // namespace clgauge::source
