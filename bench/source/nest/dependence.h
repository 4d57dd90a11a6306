#pragma once

#include <map>
#include <set>
#include <vector>

#include "source/nest/form.h"

namespace clgauge::source::nest {

using Axes = unsigned;  // a bit for each

// Which values differ between work-items that go through a block in lockstep, and along which axes. A value
// that depends on none is uniform. The result of an atomic, and a variable whose address is taken, depend on
// all of them.
class Dependence {
 public:
  // The seeds are variables or calls of work-item functions. `is_apart` picks statements that each work-item
  // runs on its own, in turn: whatever they assign to depends on all that they do.
  Dependence(const Block& block, std::map<Expr, Axes> seeds,
             const std::function<bool(const Stmt&, const Dependence&)>& is_apart = {});

  Axes Of(const Expr& expression) const;
  Axes Of(const Stmt& statement) const;  // of anything in it

  // Of what decides how many passes a loop makes: its condition, and those around its breaks.
  Axes OfPasses(const Stmt& loop) const;

 private:
  Axes OfBreaks(const Block& block) const;
  void Spread(const Block& block, const std::function<bool(const Stmt&, const Dependence&)>& is_apart);
  void Raise(const Expr& variable, Axes axes);

  std::map<Expr, Axes> axes_;
  Axes all_ = 0;
  bool has_grown_ = true;
  std::vector<Axes> controls_;          // of the branches and loops around the current statement
  std::map<Expr, std::size_t> depths_;  // how many of those are around each declaration
};

// Seeds for the ids that differ within a group, or within the launch. Dimension d is the axis 1 << d.
std::map<Expr, Axes> IdsInGroup();
std::map<Expr, Axes> IdsInLaunch();

}  // namespace clgauge::source::nest
