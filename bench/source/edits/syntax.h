#pragma once

#include <vector>

#include "source/frontend/unit.h"

// What the edits of a kernel's text ask of its syntax tree.
namespace clgauge::source {

// Whether code may change memory or a variable, so that it cannot be written twice.
bool HasEffects(const clang::Stmt& root);

bool IsPrimary(const clang::Expr& expression);  // any operator may stand beside it

std::vector<const clang::DeclRefExpr*> UsesOf(const clang::VarDecl& variable, const clang::Stmt& root);

const clang::Stmt* LoopAround(const Unit& unit, const clang::Stmt& node);  // the nearest, or null

// The line of the last node among those that most loops are around.
Line InnermostLine(const Unit& unit, const std::vector<const clang::Stmt*>& nodes);

}  // namespace clgauge::source
