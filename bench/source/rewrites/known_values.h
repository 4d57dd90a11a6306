#pragma once

#include <optional>
#include <vector>

#include "source/frontend/registry.h"

// The values that a kernel's launches give to its arguments and conditions. A rewrite that builds on one says
// so in Rewritten::assumes.
namespace clgauge::source {

// The number that all launches pass for a parameter which the kernel never modifies.
std::optional<double> ArgumentOf(const Rewriting& rewriting, const clang::VarDecl& variable);

// Whole numbers from `low` to `high`.
struct Interval {
  double low = 0;
  double high = 0;
};

std::vector<Interval> IdsOf(const Launch& launch);  // in each dimension

// What a condition is for all work-items with these ids, if that can be shown.
std::optional<bool> TruthOf(const Rewriting& rewriting, const clang::Expr& condition, const Launch& launch,
                            const std::vector<Interval>& ids);

// The same for all work-items of all launches.
std::optional<bool> TruthOf(const Rewriting& rewriting, const clang::Expr& condition);

}  // namespace clgauge::source
