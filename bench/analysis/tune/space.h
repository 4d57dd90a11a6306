#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/experiments/experiment.h"
#include "analysis/tune/search.h"
#include "model/point.h"

namespace clgauge::analysis {

// One of the things that `tune` varies: a knob of the description, or a choice among experiments.
struct TuningAxis {
  struct Value {
    std::string label;
    AxisValue of_knob;
    std::optional<Experiment> experiment;  // none for a knob, and for the kernel as written
    std::string cause;                     // the id of the one that the experiment cures
  };

  std::string name;
  std::string kernel;  // empty for a knob or a compiler option
  std::vector<Value> values;
  bool is_knob = false;
  Stacking stacking;
};

// With the axis whose experiment made it.
struct AppliedChange : source::Change {
  std::size_t axis = 0;
};

struct Candidate {
  Combination combination;  // without the experiments that declined
  Workload workload;
  std::vector<AppliedChange> changes;  // in the order in which they were made
};

// The workload at some values of the knobs. Throws Unsupported where a requirement rules them out.
using Resolver = std::function<Workload(const Point& knobs)>;

// All candidates, as a grid that is never listed.
class Space {
 public:
  explicit Space(Resolver resolve) : resolve_(std::move(resolve)) {}

  // Knobs are added first, each with the value as written first.
  void AddKnob(const std::string& name, std::vector<TuningAxis::Value> values);

  // The experiments of every cause that keep the result, for each of these kernels, the slowest first. Those
  // for which the counts speak are tried first.
  void AddExperiments(const std::vector<Subject>& kernels, bool relaxes_accuracy);

  const std::vector<TuningAxis>& axes() const { return axes_; }
  const std::vector<Neighbourhood>& neighbourhoods() const { return neighbourhoods_; }

  Point KnobsOf(const Combination& combination) const;
  Combination Plain(Combination combination) const;  // with its knobs alone
  bool IsResolved(const Combination& combination) const { return made_.contains(Plain(combination)); }

  // Applies the experiments in an order in which each can work on what the others have made. One that
  // declines is left out. The result lives as long as the space.
  const Candidate& Make(const Combination& combination);

 private:
  Resolver resolve_;
  std::vector<TuningAxis> axes_;
  std::vector<Neighbourhood> neighbourhoods_;
  std::size_t knobs_ = 0;
  std::map<Combination, Candidate> made_;
};

// The experiments of all causes that give up accuracy, each with the id of its cause.
std::vector<TuningAxis::Value> InexactExperiments(const std::vector<Subject>& kernels);

}  // namespace clgauge::analysis
