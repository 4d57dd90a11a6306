#pragma once

#include <optional>
#include <set>
#include <string>

#include "source/frontend/unit.h"
#include "source/nest/type.h"

// What lifting takes from the user's text, beside the code: types, names and comments.
namespace clgauge::source {

// Declines a type that a kernel could not name.
nest::Type LiftType(const Unit& unit, clang::QualType type);

// The macro of OpenCL's own that is this whole constant, such as FLT_MAX; or else, if they are wanted, the
// user's.
std::optional<std::string> MacroOf(const Unit& unit, const clang::Expr& constant, bool takes_users);

// What stands above a statement or beside it, without the marks of a comment.
std::string CommentOf(const Unit& unit, const clang::Stmt& statement);

// The preprocessor's lines in a function's body, if one of them defines or undefines a macro. Else empty.
std::string DirectivesIn(const Unit& unit, const clang::FunctionDecl& function);

// Keywords, macros, and all that is declared outside of functions.
std::set<std::string> ReservedNames(const Unit& unit);

}  // namespace clgauge::source
