#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/device.h"
#include "model/workload.h"
#include "source/rewrite.h"

namespace clgauge::source {
class FrontEnd;
}

// An experiment turns one workload into another. `diagnose` measures each alone, and `tune` stacks them.
namespace clgauge::analysis {

struct Counts;

// One kernel of a workload, and all that is known of it before any experiment.
struct Subject {
  const Workload& workload;
  const Device& device;
  std::string kernel;
  source::FrontEnd& source;        // must outlive the experiments, which call it
  const Counts* counts = nullptr;  // none if the kernel could not be instrumented
};

enum class Effect {
  kKeepsResult,
  kGivesUpAccuracy,  // it must still pass the checks, but other inputs may not
  kGivesBound,       // takes the cause away and breaks the result: its gain estimates what the cause costs
};

// What an experiment made of a workload.
struct Changed : source::Change {
  Workload workload;  // its launches meet the terms, which are over those that the experiment was given
  double work = 1;    // an ablation may do the work several times over; its time is divided by this
};

// Stacked experiments are applied in this order, so that each can build on those before it.
enum class Stage {
  kArithmetic,
  kConstants,
  kRegisters,
  kAlgorithm,
  kIndices,
  kMapping,      // of the work to the work-items
  kGroups,       // are sized for the mapped work-items
  kLocalMemory,  // is sized for the groups
  kWholeGroup,   // a CPU then runs each group as one work-item
  kBuild,
};

// How `tune` stacks an experiment on others.
struct Stacking {
  Stage stage = Stage::kBuild;
  bool opens_others = false;  // it is kept even without a gain, since others need it
  bool goes_first = false;    // it tends to bring most of the gain
};

struct Experiment {
  std::string name;    // as "groups_small"; no two for one kernel share it
  std::string kernel;  // empty if it changes all kernels, as a compiler option does
  // Experiments on one kernel that share this are alternatives, such as two local sizes: at most one of
  // them is applied. Empty if it has none.
  std::string choice;
  Effect effect = Effect::kKeepsResult;
  Stacking stacking;
  // Takes the subject's workload, or one that other experiments have made of it. Throws Unsupported, with
  // the reason, where it would not be valid or would change nothing.
  std::function<Changed(const Workload&)> apply;
};

using Experiments = std::vector<Experiment>;

}  // namespace clgauge::analysis
