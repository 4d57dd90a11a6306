#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/frontend/unit.h"

// What code reads and changes. Where the source leaves doubt, the answer is the one that forbids a rewrite.
namespace clgauge::source {

// The private variable of which a place is a part. Null for memory.
const clang::VarDecl* OwnerOf(const clang::Expr& place);

// The private variable whose address this takes, with & or as an array that is not indexed. Else null.
const clang::VarDecl* AddressedBy(const Unit& unit, const clang::Stmt& node);

// Whether code stores anywhere but in its private variables, or meets other work-items.
bool ChangesMemory(const clang::Stmt& root);

// Whether code changes memory or a variable.
bool HasEffects(const clang::Stmt& root);

bool ReadsMemory(const clang::Stmt& root);

std::vector<const clang::DeclRefExpr*> UsesOf(const clang::VarDecl& variable, const clang::Stmt& root);

// Whether an expression names no variable that is declared or modified under `root`.
bool IsInvariant(const clang::Expr& expression, const clang::Stmt& root);

bool IsSame(const Unit& unit, const clang::Expr& one, const clang::Expr& other);
bool IsWithin(const Unit& unit, const clang::Stmt& node, const clang::Stmt& root);

// The nearest node above this that is no parenthesis and no implicit cast.
const clang::Stmt* UserOf(const Unit& unit, const clang::Stmt& node);

// Whether an expression stands as a statement, so that nothing takes its value.
bool IsDiscarded(const Unit& unit, const clang::Expr& expression);

// Each `array[i][j]` under `root`. Nothing if the array is also used in any other way, or an element's
// address is taken.
std::optional<std::vector<const clang::ArraySubscriptExpr*>> ElementsOf(const Unit& unit,
                                                                        const clang::VarDecl& array,
                                                                        const clang::Stmt& root);

bool IsLocal(clang::QualType type);  // in local memory

// Declines if the address of a private variable goes anywhere but into a call.
void RequireNoPrivatePointers(const Unit& unit, const clang::Stmt& root);

}  // namespace clgauge::source
