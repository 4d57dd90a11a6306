#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "source/ablations.h"
#include "source/frontend/accesses.h"
#include "source/frontend/registry.h"

// An ablation takes a cause of slowness away and lets the result go wrong, to show what the cause costs at
// most. It edits a program whose macros are expanded. These are the parts that ablations share.
namespace clgauge::source {

// Puts definitions ahead of the program. They can use these, which number all dimensions as one:
// clgauge_item() within its group, clgauge_group(), clgauge_id() group by group, and clgauge_items().
void Define(Rewriting& rewriting, std::string_view definitions = "");

void RunFirst(Rewriting& rewriting, const std::string& statements);

Mention SiteOf(const Unit& unit, const Access& access);

// Those of the kernel's accesses that are at these sites, and that Redirect() can move.
std::vector<KernelAccess> ChosenAccesses(const Rewriting& rewriting, const ChosenSites& sites);

// The bytes that a redirected access needs at its new address.
std::size_t FootprintOf(const Unit& unit, const Access& access);

// Sends an access to the address that `function(address, arguments)` returns. Addresses are char pointers.
void Redirect(Rewriting& rewriting, const Access& access, const std::string& function,
              const std::string& arguments);

const clang::Expr* ConditionOf(const clang::Stmt& loop);  // null if it has none
const clang::Stmt& BodyOf(const clang::Stmt& loop);

// Declines unless each loop around the node steps a counter, and so ends whatever value the node gives.
void RequireCountedLoops(const Unit& unit, const clang::Stmt& node);

}  // namespace clgauge::source
