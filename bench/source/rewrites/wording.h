#pragma once

#include <string>
#include <vector>

#include "source/frontend/registry.h"

// The text that rewrites write: code in the user's own layout, and what they say of themselves.
namespace clgauge::source {

using Lines = std::vector<std::string>;

// One level of indentation, as the kernel has it.
std::string IndentOf(const Rewriting& rewriting);

// The lines for a place at this indentation, where the first of them is indented already.
std::string Indented(const Lines& lines, const std::string& indentation);

void InsertAtTop(Rewriting& rewriting, const Lines& lines);

// With no lines, the statement's own line goes too.
void ReplaceStatement(Rewriting& rewriting, const clang::Stmt& statement, const Lines& lines);

// Puts lines around a statement, and braces around all of it where only one statement may stand.
void Surround(Rewriting& rewriting, const clang::Stmt& statement, const Lines& before, const Lines& after);

// The user's text with the edits so far, in parentheses unless any operator may stand beside it.
std::string Operand(const Rewriting& rewriting, const clang::Expr& expression);
bool IsPrimary(const clang::Expr& expression);

// "global const float* NAME[4]", for a variable that can be assigned to. Declines if the type has no name.
std::string Declaration(clang::QualType type, const std::string& name);

// A work-item's number within its group, and the size of the group.
std::string LocalIdText(Rewriting& rewriting);
std::string LocalSizeText(Rewriting& rewriting);

void Assume(Rewriting& rewriting, const std::string& assumption);
void AssumeTruth(Rewriting& rewriting, const clang::Expr& condition, bool truth);  // for all work-items

}  // namespace clgauge::source
