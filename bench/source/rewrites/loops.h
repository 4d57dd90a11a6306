#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "source/frontend/unit.h"

namespace clgauge::source {

const clang::Stmt* LoopBodyOf(const clang::Stmt& node);  // null unless it is a loop

std::vector<const clang::Stmt*> LoopsIn(const clang::Stmt& root);  // the outer ones first

const clang::Stmt* LoopAround(const Unit& unit, const clang::Stmt& node);  // the nearest, or null

// The loop with the pragma that stands before it, if there is one.
const clang::Stmt& WithHints(const Unit& unit, const clang::Stmt& loop);

// `for (counter = first; counter < limit; step)`, or with another comparison. The body leaves the counter
// alone, and nothing else in the head has an effect.
struct CountedLoop {
  const clang::VarDecl* counter = nullptr;
  const clang::Expr* first = nullptr;
  const clang::BinaryOperator* test = nullptr;
  const clang::Expr* limit = nullptr;
  const clang::Expr* step = nullptr;
};
std::optional<CountedLoop> AsCounted(const clang::Stmt& node);

// From the first value to the limit, where both are constants.
std::optional<std::int64_t> ConstantRangeOf(const Unit& unit, const clang::Stmt& loop);

// Whether each use of a variable is in exactly one loop that counts with it, so that its value means nothing
// outside of them.
bool OnlyCounts(const Unit& unit, const clang::VarDecl& variable, const clang::Stmt& body);

bool HasBreak(const Unit& unit, const clang::Stmt& loop);  // of its own
bool HasContinue(const Unit& unit, const clang::Stmt& loop);
bool HasReturnOrGoto(const clang::Stmt& root);  // or a label

// The line of the last node among those that most loops are around.
Line InnermostLine(const Unit& unit, const std::vector<const clang::Stmt*>& nodes);

}  // namespace clgauge::source
